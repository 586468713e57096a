// Jump threading folds `i + 1` on the path where i is 0, which hides the counter from scalar evolution.
// RUN: %same_output %s | FileCheck %s
// CHECK: threaded-counter.c:8:{{.*}}vectorized
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, double *restrict A) {
  for (int i = 0; i < n; i++) {
    for (int j = i; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < i; k++)
        sum += A[i * n + k] * A[k * n + j];
      A[i * n + j] -= sum;
    }
    for (int j = i + 1; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < i; k++)
        sum += A[j * n + k] * A[k * n + i];
      A[j * n + i] = (A[j * n + i] - sum) / A[i * n + i];
    }
  }
}

int main(void) {
  double *A = doubles(61 * 61);
  for (int i = 0; i < 61; i++)
    A[i * 62] += 1000;
  kernel(opaque(61), A);
  show(A, 61 * 61);
}
