// A memset and a memcpy are statements with a loop of their own, over the array's elements.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: read { S0[i0, i1] -> A[i0, i1] }
// MODEL: write { S0[i0, i1] -> B[i0, i1] }
// MODEL: write { S1[i0, i1] -> A[i0, i1] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, long m, int byte, double *A, double *B) {
  for (long i = 0; i < n; i++) {
    __builtin_memcpy(B + i * m, A + i * m, m * sizeof *A);
    __builtin_memset(A + i * m, byte, m * sizeof *A);
    for (long j = 0; j < m; j++)
      A[i * m + j] += B[i * m + m - 1 - j];
  }
}

int main(void) {
  double *A = doubles(23 * 41), *B = doubles(23 * 41);
  kernel(23, 41, 0x140, A, B);
  show(A, 23 * 41), show(B, 23 * 41);
}
