// After an interchange, a test that the inner loop does not change stands in front of that loop.
// RUN: %same_output %s --options 'choose=model;only=kernel' | FileCheck %s
// RUN: %frontend %s | %opt -passes='mem2reg,orthant<only=kernel>,mem2reg' -S | FileCheck %s --check-prefix=IR
// CHECK: remark: reordered the loops to (i, j);
// CHECK: kernel: optimized
// IR: orthant.optimized
// IR: [[TEST:%[0-9]+]] = fcmp une double
// IR: br i1 [[TEST]]
// IR: phi i64
// IR-NOT: fcmp
// IR: call double @llvm.fmuladd
#include "case.h"

KERNEL void kernel(int m, int n, const double *restrict x, const double *B, double *C) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      if (x[i] != 0)
        C[i * n + j] += x[i] * B[i * n + j];
}

int main(void) {
  double *x = doubles(500), *C = doubles(500 * 512);
  for (int i = 0; i < 500; i += 7)
    x[i] = 0;
  kernel(opaque(500), opaque(512), x, doubles(500 * 512), C);
  show(C, 500 * 512);
}
