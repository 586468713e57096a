// An accumulator PHI goes back onto the element that it ends in, and needs no storage.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL-NOT: array sum
// MODEL: write { S0[i0] -> y[i0] }
// MODEL: read { S1[i0, i1] -> y[i0] }
// MODEL: write { S1[i0, i1] -> y[i0] }
// MODEL-NOT: S2[
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, long m, const double *A, double *y) {
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < m; j++)
      sum += A[i * m + j];
    y[i] = sum;
  }
}

int main(void) {
  double *y = doubles(23);
  kernel(23, 41, doubles(23 * 41), y);
  show(y, 23);
}
