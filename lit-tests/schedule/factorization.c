// A factorization packs rows of the matrix that it writes, each once it is final.
// RUN: %same_output %s | FileCheck %s
// RUN: %same_output %s --options 'force;tile=16' -march=native | FileCheck %s
// CHECK: jammed i by {{[0-9]+}}, vectorized j by {{[0-9]+}}, packed 'A'
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, double A[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      A[i][k] /= A[k][k];
      for (int j = k + 1; j < n; j++)
        A[i][j] -= A[i][k] * A[k][j];
    }
}

int main(void) {
  double *A = doubles(301 * 301);
  for (int i = 0; i < 301; i++)
    A[i * 302] += 5000;
  kernel(opaque(301), (void *)A);
  show(A, 301 * 301);
}
