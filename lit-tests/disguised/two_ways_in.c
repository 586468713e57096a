// A nest that a flag skips is no region with the one after it, which calls reach both ways.
// RUN: %forced | %check_trace --implicit-check-not=together
// CHECK-COUNT-3: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, int scales, double *A) {
  if (scales == 1)
    for (long j = 0; j < n; j++)
      for (long i = 0; i < n; i++)
        A[i * n + j] *= 3;
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      A[i * n + j] += j;
}

int main(void) {
  double *A = doubles(40 * 40);
  kernel(opaque(40), opaque(1), A), kernel(opaque(40), opaque(2), A);
  show(A, 40 * 40);
}
