! A descriptor's strides are unknown, but its first dimension is the one to walk along.
! REQUIRES: flang
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: %same_output %s --options force -module-dir %t.modules -mllvm -inline-threshold=-100000 | FileCheck %s
! CHECK: reordered the loops to (column, row)
! CHECK-COUNT-2: accumulate: optimized
module fields
contains
  subroutine accumulate(total, part)
    real(8), intent(inout) :: total(:, :)
    real(8), intent(in) :: part(:, :)
    integer :: row, column
    do row = 1, size(total, 1)
      do column = 1, size(total, 2)
        total(row, column) = total(row, column) + part(row, column)
      end do
    end do
  end subroutine
end module

program main
  use fields
  real(8) :: total(200, 90), part(200, 90)
  integer, volatile :: step = 2
  integer :: k
  part = reshape([(k / 7d0, k = 1, size(part))], shape(part))
  total = 1
  !dir$ noinline
  call accumulate(total(::step - 1, :), part)
  !dir$ noinline
  call accumulate(total(::step, :), part(::step, :))
  print *, sum(total * part)
end program
