// Register tiles follow a triangular result over its diagonal, with a transposed and a computed
// operand packed. Every size from 1 to 40 puts the edges somewhere else.
// RUN: %same_output %s --options force | FileCheck %s
// RUN: %same_output %s --options 'force;tile=8' -march=native | FileCheck %s
// CHECK: vectorized j by {{[0-9]+}}, packed 'A'
// CHECK-COUNT-40: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int m, double alpha, const double *A, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < m; k++)
        C[i * n + j] += alpha * A[i * m + k] * A[j * m + k];
}

int main(void) {
  for (int n = 1; n <= 40; n++) {
    double *C = doubles(n * n);
    kernel(opaque(n), opaque(19), 1.1, doubles(n * 19), C);
    show(C, n * n);
  }
}
