// The sums of a matrix-vector product are jammed, so that their latencies overlap in order.
// RUN: %same_output %s | FileCheck %s
// RUN: %frontend %s | %opt -passes=mem2reg,orthant -S | FileCheck %s --check-prefix=IR
// CHECK: jammed i by
// CHECK: kernel: optimized
// IR-LABEL: orthant.optimized:
// IR-COUNT-4: call double @llvm.fmuladd.f64
#include "case.h"

KERNEL void kernel(int n, int m, const double *A, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < m; j++)
      sum += A[i * m + j] * x[j];
    y[i] = sum;
  }
}

int main(void) {
  double *y = doubles(1501);
  kernel(opaque(1501), opaque(2267), doubles(1501 * 2267), doubles(2267), y);
  show(y, 1501);
}
