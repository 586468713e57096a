// A row may be full, but not longer than its stride, and the stride must be positive.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: assumed: 8*ld >= 8*max(1, m), so that subscripts of 'A' stay in their rows
// CHECK: kernel: optimized
// CHECK-COUNT-3: kernel: original
#include "case.h"

KERNEL void kernel(long n, long m, long ld, double *A) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      A[i * ld + j] = A[i * ld + j] * 0.5 + i;
}

int main(void) {
  double *A = doubles(2000);
  kernel(23, 41, 41, A), kernel(23, 41, 40, A), kernel(23, 41, 0, A), kernel(23, 41, -3, A + 99);
  show(A, 2000);
}
