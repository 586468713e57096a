// Overflow flags leave the nest, as in a JIT's deoptimization exits. The guard rules that out.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: assumed: {{.*}}, so that no loop is skipped and no check leaves the nest
// MODEL: array A[*][{{width|boxed}}] of 8 bytes
// MODEL: write { S{{[0-9]}}[i0, i1] -> A[i1, i0] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL int kernel(uint64_t boxed, uintptr_t address, int rows) {
  int width = (int)boxed;
  double *A = (double *)address;
  for (int j = 0; j < width; j++)
    for (int i = 0; i < rows; i++) {
      int start, index;
      if (__builtin_smul_overflow(i, width, &start) || __builtin_sadd_overflow(start, j, &index))
        return -1;
      A[index] += i;
    }
  return 0;
}

int main(void) {
  double *A = doubles(29 * 37);
  printf("%d\n", kernel(0xffff000000000000u | opaque(37), (uintptr_t)A, opaque(29)));
  show(A, 29 * 37);
}
