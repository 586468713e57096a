// A block of a larger matrix: a leading dimension, and a corner that is known at run time.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: array A[*][ld] of 8 bytes
// MODEL: write [top] -> { S0[i0, i1] -> A[top + i0, i1] }
// CHECK-COUNT-2: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int m, int ld, int top, int left, double *A) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      A[(top + i) * ld + left + j] *= i + j;
}

int main(void) {
  double *A = doubles(1000);
  kernel(11, 13, 30, 4, 7, A), kernel(11, 13, 30, -4, -7, A + 500);
  show(A, 1000);
}
