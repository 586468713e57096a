// A stride in bytes is divided by the element size, which is exact only for whole elements.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that strides are whole elements
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(long n, long m, long bytes, double *A) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      A[i * bytes / 8 + j] += i;
}

int main(void) {
  double *A = doubles(23 * 42);
  kernel(23, 41, 41 * 8, A), kernel(23, 41, 41 * 8 + 3, A);
  show(A, 23 * 42);
}
