// Without `force`, a small nest runs the original loops.
// RUN: %same_output %s --options only=kernel | %check_trace
// RUN: %same_output %s --options only=kernel --ssa | %check_trace
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(long n, double *A) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      A[i * n + j] += j;
}

int main(void) {
  double *A = doubles(1000 * 1000);
  kernel(1000, A), kernel(3, A);
  show(A, 1000 * 1000);
}
