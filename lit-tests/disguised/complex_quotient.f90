! Fortran multiplies complex numbers in line, and may call the library to divide them.
! REQUIRES: flang
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: %same_output %s --options force -module-dir %t.modules -mllvm -inline-threshold=-100000 | FileCheck %s
! CHECK: remark: {{.*}}reordered the loops to (j, 
! CHECK: scale: optimized
module fields
contains
  subroutine scale(n, a, b)
    integer, intent(in) :: n
    complex(8), intent(inout) :: a(n, n)
    complex(8), intent(in) :: b(n, n)
    integer :: i, j
    do i = 1, n
      do j = 1, n
        a(i, j) = a(i, j) * a(i, j) / b(i, j)
      end do
    end do
  end subroutine
end module

program main
  use fields
  integer, volatile :: n = 23
  complex(8) :: a(23 * 23), b(23 * 23)
  integer :: k
  do k = 1, size(a)
    a(k) = cmplx(k, 7 - k, 8)
    b(k) = cmplx(mod(k, 11), 3, 8)
  end do
  !dir$ noinline
  call scale(n, a, b)
  print '(2z17)', a
end program
