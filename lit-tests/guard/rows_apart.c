// A written row must overlap no other row and no flat array. Rows that are only read may.
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
#include "case.h"

KERNEL void kernel(int n, int m, double **A, const double *x, double **B) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      B[i][j] = B[i][j] / 2 + A[i][j] * x[j];
}

enum { N = 9, M = 20 };
static double *A[N], *B[N], *data;

static void run(const double *x) {
  kernel(opaque(N), opaque(M), A, x, B);
  show(data, 3 * N * M);
  for (int i = 0; i < N; i++)
    A[i] = data + i * M, B[i] = data + (2 * N - 1 - i) * M;
}

int main(void) {
  data = doubles(3 * N * M);
  double *x = data + 2 * N * M;
  for (int i = 0; i < N; i++)
    A[i] = data + i, B[i] = data + (N + i) * M;
  run(x);                  // CHECK: kernel: optimized
  run(x);                  // CHECK: kernel: optimized
  B[7] = B[2], run(x);     // CHECK: kernel: original
  B[4]++, run(x);          // CHECK: kernel: original
  A[N - 1]++, run(x);      // CHECK: kernel: original
  run(x - 1);              // CHECK: kernel: original
  A[3] = x - 1, run(x);    // CHECK: kernel: original
  A[3] = x, run(x);        // CHECK: kernel: optimized
}
