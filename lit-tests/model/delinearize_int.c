// With 32-bit sizes the address goes through sext. Every subscript has an offset.
// Iterators count from 0, so (i0, i1, i2) is (k - 2, j, i - 1).
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// RUN: %forced -fwrapv | %check_trace
// RUN: %forced -fwrapv --ssa | %check_trace
// MODEL-DAG: array A[*][m][o] of 8 bytes
// MODEL-DAG: array B[*][m][o] of 8 bytes
// MODEL: read { S0[i0, i1, i2] -> B[i2, 1 + i1, i0] }
// MODEL: write { S0[i0, i1, i2] -> A[1 + i2, i1, 2 + i0] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int m, int o, double *A, const double *B) {
  for (int k = 2; k < o; k++)
    for (int j = 0; j < m - 1; j++)
      for (int i = 1; i < n; i++)
        A[i * m * o + j * o + k] = B[((i - 1) * m + j + 1) * o + k - 2] * 0.5;
}

int main(void) {
  double *A = doubles(11 * 13 * 17), *B = doubles(11 * 13 * 17);
  kernel(opaque(11), opaque(13), opaque(17), A, B);
  show(A, 11 * 13 * 17);
}
