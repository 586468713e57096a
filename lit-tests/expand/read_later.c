// A local array that is read after the nest is not dead.
// RUN: %model -orthant-expand=maximal | FileCheck %s --check-prefix=MODEL
// RUN: %maximal | %check_trace
// RUN: %maximal --ssa | %check_trace
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: write {{.*}} -> local[i1] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL double kernel(long n, long pick, double A[][64]) {
  double local[64];
  for (long i = 0; i < n; i++) {
    for (int j = 0; j < 64; j++)
      local[j] = A[i][j] * 2;
    for (int j = 0; j < 64; j++)
      A[i][j] += local[63 - j];
  }
  return local[pick];
}

int main(void) { printf("%a\n", kernel(23, 7, (void *)doubles(23 * 64))); }
