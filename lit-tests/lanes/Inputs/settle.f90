real(8) function settle(square)
  real(8), intent(in) :: square
  settle = square
  do while (settle * settle - square > 1d-9)
    settle = (settle + square / settle) / 2
  end do
end function
