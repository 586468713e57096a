// Under -fwrapv the sum may wrap, so that the test holds again for the last iterations.
// RUN: %forced -fwrapv | %check_trace
// RUN: %forced -fwrapv --ssa | %check_trace
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(int n, int from, int limit, double *A) {
  for (int i = 0; i < n; i++)
    if (from + 2 * i < limit)
      A[i] += 1;
}

int main(void) {
  double *A = doubles(50);
  kernel(50, INT32_MAX - 98, INT32_MAX - 70, A), kernel(50, INT32_MAX - 97, INT32_MAX - 70, A);
  show(A, 50);
}
