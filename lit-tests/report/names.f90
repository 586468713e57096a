! Assumed-shape arrays, their extents and module procedures go by their Fortran names.
! REQUIRES: flang
! RUN: rm -rf %t && mkdir %t
! RUN: env ORTHANT_OPTIONS='report=%t;force' flang -O2 -g -fpass-plugin=%plugin -Rpass=orthant \
! RUN:   -module-dir %t -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: cat %t/names.*.html | FileCheck %s --check-prefix=PAGE
! PAGE: <h2>accumulate
! PAGE-DAG: for (row = 0; row &lt; size(total, 1);
! PAGE-DAG: for (column = 0; column &lt; size(total, 2);
module fields
contains
  subroutine accumulate(total, part)
    real(8), intent(inout) :: total(:, :)
    real(8), intent(in) :: part(:, :)
    integer :: row, column
    ! CHECK: names.f90:[[@LINE+1]]:{{[0-9]+}}: remark:
    do row = 1, size(total, 1)
      do column = 1, size(total, 2)
        total(row, column) = total(row, column) + part(row, column)
      end do
    end do
  end subroutine
end module
