// A flat address with 64-bit sizes has one subscript per size.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: array A[*][m][o] of 8 bytes
// MODEL: S0[i0, i1, i2] : 0 <= i0 < n and 0 <= i1 < m and 0 <= i2 < o }
// MODEL: write { S0[i0, i1, i2] -> A[i0, i1, i2] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, long m, long o, double *A) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      for (long k = 0; k < o; k++)
        A[(i * m + j) * o + k] += i - k;
}

int main(void) {
  double *A = doubles(11 * 13 * 17);
  kernel(opaque(11), opaque(13), opaque(17), A);
  show(A, 11 * 13 * 17);
}
