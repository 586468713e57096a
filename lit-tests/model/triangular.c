// An imperfect, triangular nest with an affine condition has one statement for each store.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: statement [n] -> { S0[i0] : 0 <= i0 < n }
// MODEL-NEXT: write { S0[i0] -> x[i0] }
// MODEL-NEXT: statement [n] -> { S1[i0, i1] : 0 <= i0 < n and 0 <= i1 <= i0 }
// MODEL: write { S1[i0, i1] -> A[i0, i1] }
// MODEL-NEXT: statement [n] -> { S2[i0, i1] : 0 <= i0 < n and n - i0 <= i1 <= i0 }
// MODEL: write { S2[i0, i1] -> x[i1] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, double *A, double *x) {
  for (long i = 0; i < n; i++) {
    x[i] = i;
    for (long j = 0; j <= i; j++) {
      A[i * n + j] += x[j];
      if (i + j >= n)
        x[j] *= 0.5;
    }
  }
}

int main(void) {
  double *A = doubles(23 * 23), *x = doubles(23);
  kernel(23, A, x);
  show(A, 23 * 23), show(x, 23);
}
