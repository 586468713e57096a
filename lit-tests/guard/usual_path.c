// A bounds check leaves the nest. If it would fire, the original runs and stops at the same cell.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: assumed: {{.*}}length{{.*}}, so that no loop is skipped and no check leaves the nest
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL int kernel(long n, long m, long length, double *A) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++) {
      if (i * m + j >= length)
        return -1;
      A[i * m + j] += i;
    }
  return 0;
}

int main(void) {
  double *A = doubles(23 * 41);
  printf("%d\n", kernel(23, 41, 23 * 41, A));
  printf("%d\n", kernel(23, 41, 23 * 41 - 1, A));
  show(A, 23 * 41);
}
