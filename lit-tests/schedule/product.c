// A textbook matrix product becomes packed register tiles, with the same bits at every edge.
// RUN: %same_output %s | FileCheck %s
// RUN: %clang -O3 -march=haswell -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// CHECK: tiled k and j, jammed i by {{[0-9]+}}, vectorized j by {{[0-9]+}}, packed 'B'
// CHECK-COUNT-2: kernel: optimized
// CHECK-NEXT: kernel: original
// IR: call <4 x double> @llvm.fmuladd.v4f64
#include "case.h"

KERNEL void kernel(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++)
        C[i * n + j] += A[i * p + k] * B[k * n + j];
}

static void multiply(int m, int n, int p) {
  double *C = doubles(m * n);
  kernel(opaque(m), opaque(n), opaque(p), doubles(m * p), doubles(p * n), C);
  show(C, m * n);
}

int main(void) {
  multiply(48, 64, 32);
  multiply(53, 301, 1100);
  multiply(3, 3, 3); // Too small to gain.
}
