! The first strides of pointer arrays are taken as one element. Other sections run the original.
! REQUIRES: flang
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: %same_output %s --options 'choose=model;only=kernel' -J%t.modules | %check_trace
! CHECK: remark: {{.*}}run-time steps are 1
! CHECK: kernel: optimized
! CHECK-COUNT-3: kernel: original
module fields
  real(8), pointer :: past(:, :), here(:, :), next(:, :), stiff(:, :), mass(:, :), rate(:, :)
contains
  subroutine kernel(nx, ny) bind(c)
    do j = 2, ny - 1
      do i = 2, nx - 1
        rate(i, j) = (stiff(i, j) * (here(i + 1, j) + here(i, j + 1) - 2 * here(i, j)) &
                      + stiff(i - 1, j) * (here(i - 1, j) - here(i, j)) &
                      + stiff(i, j - 1) * (here(i, j - 1) - here(i, j))) / mass(i, j)
        next(i, j) = 1.999d0 * here(i, j) - 0.999d0 * past(i, j) + rate(i, j)
      end do
    end do
  end subroutine
end module

program main
  use fields
  real(8), target :: pool(400, 90, 6)
  integer :: k
  pool = reshape([(1 + mod(k * 37, 101) / 7d0, k = 1, size(pool))], shape(pool))
  past => pool(:200, :, 1); here => pool(:200, :, 2); next => pool(:200, :, 3)
  stiff => pool(:200, :, 4); mass => pool(:200, :, 5); rate => pool(:200, :, 6)
  call run
  here => pool(::2, :, 2)
  call run
  here => pool(:200, :, 2); next => pool(200:1:-1, :, 3)
  call run
  next => here
  call run
contains
  subroutine run
    !dir$ noinline
    call kernel(200, 90)
    print *, iparity(transfer(pool, [0_8]))
  end subroutine
end program
