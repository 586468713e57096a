// An assumption holds only where it stands: it says nothing about the nest's parameters.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: known: {  :  }
// MODEL: S1[i0, i1] : 0 <= i0 < n and 0 <= i1 < m }
// CHECK-COUNT-2: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, long m, double *A) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) {
      if (i >= 10) {
        __builtin_assume(m % 4 == 0);
        A[i * m + j] *= 2;
      }
      A[i * m + j] += 1;
    }
}

int main(void) {
  double *A = doubles(23 * 41);
  kernel(23, 40, A), kernel(9, 41, A);
  show(A, 23 * 41);
}
