// A loop that tests at its end is modelled as if it tested first. Where that differs, the original runs.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: assumed: n >= 1, so that every loop reaches its bound
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(long n, double (*A)[40]) {
  long j = 0;
  do {
    for (long i = 0; i < 90; i++)
      A[i][j] += A[i + 1][j];
    j += 2;
  } while (j < n);
}

int main(void) {
  double *A = doubles(91 * 40);
  kernel(opaque(39), (void *)A), kernel(opaque(0), (void *)A);
  show(A, 91 * 40);
}
