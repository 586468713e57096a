// One address with sext, zext and trunc, from 16, 32 and 64 bits.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that no index computation wraps
// MODEL: array A[*][m][o] of 8 bytes
// MODEL: write { S0[i0, i1, i2] -> A[i0, i1, i2] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(short n, unsigned m, long o, double *A) {
  for (int i = 0; i < n; i++)
    for (unsigned j = 0; j < m; j++)
      for (long k = 0; k < (int)o; k++)
        A[(long)(i * m + j) * (int)o + (int)k] += i - k;
}

int main(void) {
  double *A = doubles(5 * 7 * 19);
  kernel(5, 7, 0x700000013, A);
  show(A, 5 * 7 * 19);
}
