// By default a scratch column is expanded so that the loops can be swapped, and then contracted to
// a tile of columns, not to all m of them. `expand=off` leaves it alone.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %model -orthant-expand=off | FileCheck %s --check-prefix=OFF
// RUN: %same_output %s --options only=kernel | %check_trace
// RUN: %same_output %s --options only=kernel --ssa | %check_trace
// MODEL: array scratch_expanded[{{[0-9]+}}][{{.*n.*}}] of 8 bytes, expanded
// OFF-NOT: expanded
// OFF: anti on scratch
// CHECK: kernel: optimized
#include "case.h"

#include "Inputs/columns.h"

int main(void) { run(300, 1100); }
