// A value and a counter are used after the nest, also when a loop has no iteration.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: array last of 8 bytes
// CHECK-COUNT-3: kernel: optimized
#include "case.h"

KERNEL double kernel(long n, long from, double *A) {
  double last = -1;
  long i, j = -7;
  for (i = 0; i < n; i++)
    for (j = from; j < i; j++)
      last = A[i * n + j] += j;
  return last + 1000 * i + 100 * j;
}

int main(void) {
  double *A = doubles(23 * 23);
  printf("%a\n", kernel(23, 2, A));
  printf("%a\n", kernel(23, 21, A));
  printf("%a\n", kernel(23, 30, A));
  show(A, 23 * 23);
}
