// The sums cannot wrap while `shift` is small. It has to be checked although it then cancels out.
// RUN: %forced -fwrapv | %check_trace
// RUN: %forced -fwrapv --ssa | %check_trace
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(long n, long m, long shift, double *A) {
  for (long i = 0; i < n; i++)
    if (i + shift < m + shift)
      A[i] += 1;
}

int main(void) {
  double *A = doubles(50);
  kernel(50, 20, 7, A), show(A, 50);
  kernel(50, 20, INT64_MAX - 30, A), show(A, 50);
}
