// A hoisted bound must lie outside what the nest writes.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that sizes and pointers can be loaded ahead and do not change
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(int m, const int *rows, int *A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < *rows; i++)
      A[i * m + j] = 5 + j % 7;
}

int main(void) {
  int *A = calloc(24 * 40, sizeof *A), rows = 23;
  kernel(40, &rows, A), show((double *)A, 12 * 40);
  A[45] = 23;
  kernel(40, &A[45], A + 1), show((double *)A, 12 * 40);
}
