// The `restrict` of an inlined function holds within one call, not between the rows of the nest.
// RUN: %forced | %check_trace
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

static inline void row(long m, double *restrict to, const double *restrict from) {
  for (long j = 0; j < m; j++)
    to[j] = from[m - 1 - j] * 0.5 + 1;
}

KERNEL void kernel(long n, long m, double *A, const double *B) {
  for (long i = 0; i < n; i++)
    row(m, A + i * m, B + i * m);
}

int main(void) {
  double *A = doubles(24 * 41);
  kernel(23, 41, A, doubles(23 * 41)), kernel(23, 41, A + 41, A);
  show(A, 24 * 41);
}
