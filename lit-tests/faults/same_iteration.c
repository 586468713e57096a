// Interleaved accesses of one iteration depend on each other, and the vectorizer keeps their order.
// RUN: %same_output %s --options force -march=native | FileCheck %s
// RUN: %same_output %s --options force -O2 | FileCheck %s
// RUN: %same_output %s -march=native
// CHECK: kernel: optimized
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) void kernel(long n, long p, float *restrict A) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      A[(i * n + j) * 2] += 1;
      A[(i * n + j) * 2 + 1] += A[(p * n + j) * 2];
    }
}
int main() {
  long n = 200;
  float *A = calloc(n * n, 8);
  kernel(n, 7, A);
  double s = 0;
  for (long i = 0; i < 2 * n * n; i++)
    s += A[i];
  printf("%.0f\n", s);
}
