! The guard turns away an empty inner loop only where the triangle has points, which is not convex.
! Without that, the copies into and out of the accumulator form a chain that the verifier cannot follow.
! REQUIRES: flang
! RUN: %same_output %s -O2 --options 'force;only=kernel' -mllvm -inline-threshold=-100000 \
! RUN:   | FileCheck %s --implicit-check-not='internal error'
! CHECK: kernel: optimized
! CHECK: kernel: original
subroutine kernel(n0, n1, n2, b) bind(c)
  integer(8), value :: n0
  integer, value :: n1, n2
  real(8) :: b(0:*)
  integer :: i, j, k
  do i = 0, int(n0 - 1, 4)
    do j = i, n1 - 1
      do k = 0, n2 - 1
        b(i) = b(i) * 0.5d0 + 1
      end do
    end do
  end do
end subroutine

program main
  interface
    subroutine kernel(n0, n1, n2, b) bind(c)
      integer(8), value :: n0
      integer, value :: n1, n2
      real(8) :: b(0:*)
    end subroutine
  end interface
  real(8) :: b(100)
  integer :: i
  b = [(i * 1d9, i = 1, 100)]
  !dir$ noinline
  call kernel(100_8, 90, 3, b)
  !dir$ noinline
  call kernel(100_8, 90, 0, b)
  print '(z16)', b
end program
