// Nests in a row that share an array are one region, with one guard.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: write { S0[i0, i1] -> B[i0, i1] }
// MODEL: write { S1[i0, i1] -> A[i0, i1] }
// MODEL: flow on B: { S0[i0, i1] -> S1[i1, i0] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, double *A, double *B) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      B[i * n + j] = A[i * n + j] * 2;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      A[i * n + j] += B[j * n + i];
}

int main(void) {
  double *A = doubles(23 * 23), *B = doubles(23 * 23);
  kernel(23, A, B);
  show(A, 23 * 23), show(B, 23 * 23);
}
