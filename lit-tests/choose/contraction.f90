! flang lets LLVM fuse any product into a sum, and LLVM does so by the shape of the loops. The fusions
! are chosen once, so all versions have the bits of the plain build, and the clock may choose.
! REQUIRES: flang, fma
! RUN: env ORTHANT_ROTATE_VERSIONS=1 %same_output %s --options 'profile;only=kernel_' \
! RUN:   -ffp-contract=fast -march=haswell -mllvm -inline-threshold=-100000 | FileCheck %s
! RUN: flang -O3 -march=haswell -fpass-plugin=%plugin -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
! CHECK: the original loops: {{[1-9]}}
! CHECK: the version for large sizes: {{[1-9]}}
! IR-DAG: call {{.*}} @llvm.fma.
! IR-DAG: call i64 @llvm.readcyclecounter
subroutine kernel(n, alpha, a, b, c)
  integer, intent(in) :: n
  real(8), intent(in) :: alpha, a(n, n), b(n, n)
  real(8), intent(inout) :: c(n, n)
  integer :: i, j, k
  do i = 1, n
    do j = 1, n
      do k = 1, n
        ! A register tile computes this product apart from its sum.
        c(i, j) = c(i, j) + (a(i, k) * alpha + b(k, j))
      end do
    end do
  end do
end subroutine

program main
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: n, i, turn
  n = 101 + command_argument_count()
  a = reshape([(mod(i * 37, 101) / 7d0 - 6, i = 1, n * n)], [n, n])
  b = a / 3
  do turn = 1, 4
    c = a
    call kernel(n, 0.3d0, a, b, c)
    print '(z16)', iparity(transfer(c, [0_8]))
  end do
end program
