// A local array and one that is freed unread are not copied back.
// RUN: %model -orthant-expand=maximal | FileCheck %s --check-prefix=MODEL
// RUN: %maximal | %check_trace
// RUN: %maximal --ssa | %check_trace
// MODEL-DAG: array local_expanded[n][32]
// MODEL-DAG: array heap_expanded[n][32]
// MODEL-NOT: -> {{local|heap}}[
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, double A[][32]) {
  double local[32], *heap = malloc(sizeof local);
  for (long i = 0; i < n; i++) {
    for (int j = 0; j < 32; j++)
      local[j] = A[i][j] * 2;
    for (int j = 0; j < 32; j++)
      heap[j] = local[31 - j] + 1;
    for (int j = 0; j < 32; j++)
      A[i][j] += heap[31 - j];
  }
  free(heap);
}

int main(void) {
  double *A = doubles(23 * 32);
  kernel(23, (void *)A);
  show(A, 23 * 32);
}
