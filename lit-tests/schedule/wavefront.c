// Several rows of an in-place stencil advance together, jammed or in lanes, as the estimates say.
// RUN: %same_output %s | FileCheck %s
// CHECK: {{skewed .*jammed|lanes along a wavefront}}
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int steps, int n, double A[n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        A[i][j] = (A[i - 1][j] + A[i][j - 1] + A[i][j + 1] + A[i + 1][j]) / 4.1;
}

int main(void) {
  double *A = doubles(61 * 61);
  kernel(opaque(21), opaque(61), (void *)A);
  show(A, 61 * 61);
}
