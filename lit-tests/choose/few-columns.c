// A buffer that is folded to a tile of columns is only as wide as the columns that there are.
// Under this cap on all heap memory, a whole tile's width would not fit.
// RUN: %same_output %s --options 'force;only=kernel;tile=256;max-bytes=2000000' | FileCheck %s
// CHECK: remark: {{.*}}expanded 'scratch' to [n][256]
// CHECK: kernel: optimized
// CHECK-NEXT: kernel: original
#include "case.h"
#include "../expand/Inputs/columns.h"

int main(void) { run(opaque(2000), opaque(4)), run(opaque(2000), opaque(256)); }
