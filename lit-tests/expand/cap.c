// Over `max-bytes` the original loops run. With a cap of 0 there is no call to malloc at all.
// RUN: %model -orthant-force -orthant-expand=maximal -orthant-max-bytes=8000 | FileCheck %s --check-prefix=MODEL
// RUN: %same_output %s --options 'force;only=kernel;expand=maximal;max-bytes=8000' | %check_trace
// RUN: %same_output %s --options 'force;only=kernel;expand=maximal;max-bytes=8000' --ssa | %check_trace
// RUN: %frontend %s | %opt -passes='mem2reg,orthant<force;only=kernel;expand=maximal;max-bytes=0>' \
// RUN:   -pass-remarks-missed=orthant -S 2>&1 | FileCheck %s --check-prefix=ZERO
// MODEL: assumed: 8000 >= {{.*}}, so that the extra memory is within the cap and available
// ZERO: need more extra memory than allowed; raise the option 'max-bytes'
// ZERO-LABEL: define {{.*}}@kernel(
// ZERO-NOT: @malloc
// ZERO: {{^}}}
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

#include "Inputs/row.h"

int main(void) {
  run(25, 40); // 8000 bytes.
  run(77, 13); // 8008 bytes.
}
