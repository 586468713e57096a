// Signed division rounds toward zero, and a shift rounds down.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: read { S0[i0] -> B[o0] : -3 + i0 <= 4o0 <= i0 }
// MODEL: write { S0[i0] -> A[o0] : -3 + i0 <= 4o0 <= 3 + i0 and
// MODEL-SAME: ((i0 >= 0 and 4o0 <= i0) or (i0 < 0 and 4o0 >= i0))
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(double *restrict A, const double *restrict B) {
  for (int i = -20; i < 200; i++)
    A[i / 4] += B[i >> 2];
}

int main(void) {
  double *A = doubles(60);
  kernel(A + 5, doubles(60) + 5);
  show(A, 60);
}
