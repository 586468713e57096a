// The guard loads a bound only where the original would: the pointer is null otherwise.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: assumed: n >= from + 1, so that sizes and pointers can be loaded ahead
// CHECK-COUNT-2: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(long n, long from, const long *m, double *A) {
  for (long i = 0; i < n; i++) {
    A[i] += 1;
    if (i >= from)
      for (long j = 0; j < *m; j++)
        A[j] *= 1.5;
  }
}

int main(void) {
  double *A = doubles(41);
  kernel(23, 0, &(long){41}, A), kernel(23, 9, &(long){41}, A), kernel(23, 23, NULL, A);
  show(A, 41);
}
