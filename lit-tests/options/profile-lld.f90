! flang and lld disagree on where destructors go, and the profile is printed all the same.
! REQUIRES: flang
! RUN: ORTHANT_OPTIONS='force;profile' flang -O3 -fpass-plugin=%plugin -fuse-ld=lld %s -o %t
! RUN: %t 2>&1 | FileCheck %s
! CHECK: orthant: {{.*}}: optimized 1 in
program main
  real(8), allocatable :: a(:, :)
  integer :: i, j, n
  n = 50 + command_argument_count()
  allocate (a(n, n))
  do i = 1, n
    do j = 1, n
      a(i, j) = i + j
    end do
  end do
  print *, a(n, 2)
end program
