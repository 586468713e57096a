// No access leaves a buffer and no buffer leaks, whichever version runs.
// RUN: %same_output %s --options 'force;only=kernel;expand=maximal;max-bytes=4000000' \
// RUN:   -fsanitize=address,leak | %check_trace
// RUN: %same_output %s --options 'force;only=kernel;max-bytes=4000000' \
// RUN:   -fsanitize=address,leak | FileCheck %s --check-prefix=AUTO
// AUTO: expanded 'scratch'
// AUTO-COUNT-3: kernel: optimized
// CHECK-COUNT-3: kernel: optimized
// CHECK: kernel: original
#include "case.h"

#include "Inputs/columns.h"

int main(void) { run(2, 1), run(23, 41), run(101, 1100), run(1000, 1100); }
