// Constant sizes are no harder than sizes of run time: both nests fit the default budget.
// RUN: %same_output %s --options 'choose=model;only=cholesky+sweep' | FileCheck %s --implicit-check-not=budget
// CHECK-DAG: cholesky: optimized
// CHECK-DAG: sweep: optimized
#include "case.h"
#include <math.h>

enum { N = 400 };
static double A[N][N], u[N][N], v[N][N], p[N][N], q[N][N];

KERNEL void cholesky(void) {
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        A[i][j] -= A[i][k] * A[j][k];
      A[i][j] /= A[j][j];
    }
    for (int k = 0; k < i; k++)
      A[i][i] -= A[i][k] * A[i][k];
    A[i][i] = sqrt(A[i][i]);
  }
}

// A tridiagonal solve down each column and back up.
KERNEL void sweep(void) {
  for (int i = 1; i < N - 1; i++) {
    for (int j = 1; j < N - 1; j++) {
      p[j][i] = 0.25 / (2 - 0.25 * p[j - 1][i]);
      q[j][i] = (u[j][i] + 0.25 * q[j - 1][i]) / (2 - 0.25 * p[j - 1][i]);
    }
    for (int j = N - 2; j >= 1; j--)
      v[j][i] = p[j][i] * v[j + 1][i] + q[j][i];
  }
}

int main(void) {
  for (int i = 0; i < N * N; i++)
    u[i / N][i % N] = A[i / N][i % N] = i % (N + 1) ? 1.0 / (1 + i % 17) : N;
  cholesky(), sweep();
  show(A[0], N * N), show(v[0], N * N);
}
