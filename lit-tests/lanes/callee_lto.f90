! At link time, a function from another file runs in lanes. It takes its argument by reference.
! REQUIRES: flang, llvm-21+
! DEFINE: %{build} = flang -O3 -march=native -ffp-contract=off -flto -fuse-ld=lld %s %S/Inputs/settle.f90
! RUN: %{build} -o %t.plain
! RUN: ORTHANT_OPTIONS='force;trace' %{build} -Wl,--load-pass-plugin=%plugin -o %t.ours
! RUN: %t.plain > %t.expected && %t.ours 2> %t.trace | diff - %t.expected
! RUN: FileCheck %s --implicit-check-not=kernel < %t.trace
! CHECK: kernel{{.*}}: optimized
subroutine kernel(n, a)
  integer :: n, i
  real(8) :: a(n), settle
  do i = 1, n
    !dir$ noinline
    a(i) = settle(a(i) + 1)
  end do
end subroutine

program main
  integer :: n
  real(8) :: a(45) = [(i * i, i = 1, 45)]
  n = 45 - command_argument_count()
  !dir$ noinline
  call kernel(n, a)
  print '(z16)', a
end program
