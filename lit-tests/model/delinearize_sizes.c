// Row lengths that are a sum, a difference and a quotient.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL-DAG: array A[*][m + 1] of 8 bytes
// MODEL-DAG: array B[*][w - k + 1] of 8 bytes
// MODEL-DAG: array C[*][(n / 2)] of 8 bytes
// MODEL-DAG: -> A[i0, i1] }
// MODEL-DAG: -> B[i0, i1] }
// MODEL-DAG: -> C[i0, i1] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int m, int w, int k, double *A, double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      A[i * (m + 1) + j] = B[i * (w - k + 1) + j] + C[i * (n / 2) + j];
}

int main(void) {
  double *A = doubles(1000);
  kernel(31, 13, 20, 3, A, doubles(1000), doubles(1000));
  show(A, 1000);
}
