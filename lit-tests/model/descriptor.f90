! An assumed-shape array has its strides in a descriptor, and a section can make them anything.
! REQUIRES: flang
! RUN: rm -rf %t.export && mkdir -p %t.modules
! RUN: %same_output %s --options 'force;only=kernel;export=%t.export' -J%t.modules \
! RUN:   -mllvm -inline-threshold=-100000 | %check_trace
! RUN: cat %t.export/*.json | FileCheck %s --check-prefix=MODEL
! MODEL: S0[i0, i1] -> a[i0, i1]
! CHECK-COUNT-2: kernel: optimized
module kernels
contains
  subroutine kernel(a, b) bind(c)
    real(8) :: a(:, :), b(:, :)
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        a(i, j) = a(i, j) / 3 + b(i, j)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  real(8) :: a(40, 30), b(40, 30)
  b = reshape([(real(k, 8), k = 1, 1200)], [40, 30])
  a = 1
  call kernel(a, b)
  call kernel(a(1:40:2, 3:20), b(40:1:-2, 1:18))
  print *, a
end program
