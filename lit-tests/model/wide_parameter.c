// A bound that the nest computes in 128 bits is computed again in front of it.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: S1[i0, i1] :
// CHECK-COUNT-2: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, long from, long a, long b, long c, double *A) {
  for (long i = 0; i < n; i++) {
    A[i] += 1;
    if (i >= from)
      for (long j = 0; j < (long)((__int128)a * b / c); j++)
        A[j] *= 1.5;
  }
}

int main(void) {
  double *A = doubles(40);
  kernel(20, 5, 1l << 62, 20, 1l << 61, A), kernel(20, 20, 1, 1, 0, A);
  show(A, 40);
}
