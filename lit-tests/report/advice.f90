! Fortran gets advice in its own terms, and following it lifts the refusal.
! REQUIRES: flang
! DEFINE: %{remarks} = flang -cpp -O3 -g -fpass-plugin=%plugin -Rpass=orthant -Rpass-missed=orthant -c %s -o %t.o
! RUN: %{remarks} 2>&1 | FileCheck %s --implicit-check-not=const
! RUN: %{remarks} -DDEFINED 2>&1 | FileCheck %s --check-prefix=LIFTED
! CHECK: the call to 'damp_' may write memory; move it out of the nest, or define it in this file
! LIFTED: remark: reordered
subroutine columns(n, a)
  real(8) :: a(n, n), damp
  do i = 1, n
    do j = 1, n
      a(i, j) = damp(a(i, j))
    end do
  end do
end subroutine

#ifdef DEFINED
real(8) function damp(x)
  real(8) :: x
  damp = x / 2
end function
#endif
