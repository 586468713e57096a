// The default cap is 256 MiB.
// RUN: %model -orthant-force -orthant-expand=maximal | FileCheck %s --check-prefix=MODEL
// RUN: %maximal | %check_trace
// MODEL: assumed: 268435456 >= {{.*}}, so that the extra memory
// CHECK: kernel: original
#include "case.h"

#include "Inputs/row.h"

int main(void) { run(8193, 4096); }
