! Three collapsed loops come apart again.
! REQUIRES: flang
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: %same_output %s -fopenmp --options force -module-dir %t.modules | FileCheck %s
! CHECK: remark: {{.*}}reordered the loops to ({{[^,)]*, [^,)]*, [^,)]*, [^,)]*}})
! CHECK-COUNT-3: omp_par: optimized
module columns
contains
  subroutine descend(nx, ny, nt, nz, field)
    integer, intent(in) :: nx, ny, nt, nz
    real(8), intent(inout) :: field(nx, ny, nt, nz)
    integer :: i, j, t, k
    !$omp parallel do collapse(3) private(k)
    do t = 1, nt
      do j = 1, ny
        do i = 1, nx
          do k = 2, nz
            field(i, j, t, k) = field(i, j, t, k) + field(i, j, t, k - 1) / 3
          end do
        end do
      end do
    end do
  end subroutine
end module

program main
  use columns
  integer, volatile :: nx = 21, ny = 5, nt = 11, nz = 7
  real(8) :: field(21 * 5 * 11 * 7)
  integer :: k
  do k = 1, size(field)
    field(k) = mod(k * 37, 101)
  end do
  !dir$ noinline
  call descend(nx, ny, nt, nz, field)
  print '(z16)', field
end program
