// A branch on data makes a write uncertain. A subscript from data may be any cell of its array.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: may_write { S0[i0, i1] -> A[i0, i1] }
// MODEL: may_write { S1[i0, i1] -> count[o0] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, long m, double *A, const unsigned char *key, double *count) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) {
      if (A[i * m + j] > 8)
        A[i * m + j] = i;
      count[key[i * m + j]] += 0.1 * j;
    }
}

int main(void) {
  double *A = doubles(23 * 41), *count = doubles(256);
  kernel(23, 41, A, (unsigned char *)doubles(23 * 41), count);
  show(A, 23 * 41), show(count, 256);
}
