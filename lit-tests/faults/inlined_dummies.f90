! flang's type tags hold within one call. After inlining, `v` is written by one and read by the next,
! which the guard finds by their addresses.
! REQUIRES: flang
! RUN: %same_output %s -march=native | FileCheck %s
! CHECK: remark: fused loops{{.*}}'{{a|b}}' and '{{a|b}}' do not overlap
! CHECK: orthant: {{.*twice|_QQmain}}: original
module m
  real(8), allocatable :: u(:,:), v(:,:), x(:,:)
contains
  subroutine smooth(n, w, a, b)
    integer, intent(in) :: n
    real(8), intent(in) :: w(n,n), a(n,n)
    real(8), intent(inout) :: b(n,n)
    integer :: i, j
    do i = 2, n-1
      do j = 2, n-1
        b(i,j) = w(i,j) * (a(i-1,j) + a(i+1,j) + a(i,j-1) + a(i,j+1))
      end do
    end do
  end subroutine
  subroutine twice(n, w)
    integer, value :: n
    real(8) :: w(n,n)
    call smooth(n, w, u, v)
    call smooth(n, w, v, x)
  end subroutine
end module
program main
  use m
  real(8), allocatable :: w(:,:)
  integer :: n
  n = 200 + command_argument_count()
  allocate(u(n,n), v(n,n), x(n,n), w(n,n))
  u = 1; v = 0; x = 0; w = 1
  !dir$ noinline
  call twice(n, w)
  print *, sum(x)
end program
