! flang registers no parser for inline assembly, and allows any product to be fused into a sum.
! REQUIRES: flang
! RUN: flang -O3 %s -o %t.plain && %t.plain > %t.expected
! RUN: ORTHANT_OPTIONS='dispatch;profile;choose=model' flang -O3 -fpass-plugin=%plugin %s -o %t
! RUN: %t | diff - %t.expected
! RUN: qemu-x86_64 -cpu Haswell %t 2> %t.log | diff - %t.expected
! RUN: FileCheck %s --check-prefix=AVX2 < %t.log
! RUN: qemu-x86_64 -cpu Nehalem %t 2> %t.log | diff - %t.expected
! RUN: FileCheck %s --check-prefix=SSE < %t.log
! AVX2: the version for {{[a-z]+}} sizes with AVX2: 1 in
! SSE: the version for {{[a-z]+}} sizes: 1 in
subroutine kernel(n, a, b, c)
  integer :: n, i, j, k
  real(8) :: a(n, n), b(n, n), c(n, n)
  do i = 1, n
    do j = 1, n
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

program main
  integer, volatile :: n = 101
  integer :: i
  real(8), allocatable :: a(:), c(:)
  a = [(mod(i * 37, 101) / 7d0, i = 1, n * n)]
  c = a
  call kernel(n + 0, a, a, c)
  print '(z16)', c
end program
