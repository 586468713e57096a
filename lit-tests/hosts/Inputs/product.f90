subroutine multiply(n, a, b, c)
  integer, intent(in) :: n
  real(8), intent(in) :: a(n, n), b(n, n)
  real(8), intent(inout) :: c(n, n)
  integer :: i, j, k
  do i = 1, n
    do j = 1, n
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

program main
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: n
  n = 200 + command_argument_count()
  allocate (a(n, n), b(n, n), c(n, n))
  a = 1
  b = 2
  c = 0
  call multiply(n, a, b, c)
  print '(a, i0)', 'sum ', nint(sum(c))
end program
