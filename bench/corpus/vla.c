// Cholesky factorisation A = R'R into a separate upper-triangular matrix, one row of R at a time.
// Idiom vla: C99 variable-length array parameters, double A[n][n].
#include "../bench.h"
#include <math.h>

NOINLINE void kernel_cholesky(int n, double A[n][n], double R[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = i; j < n; j++) {
      R[i][j] = A[i][j];
      for (int k = 0; k < i; k++)
        R[i][j] -= R[k][i] * R[k][j];
    }
    R[i][i] = sqrt(R[i][i]);
    for (int j = i + 1; j < n; j++)
      R[i][j] /= R[i][i];
  }
}

int main(int argc, char **argv) {
  int n = SIZE(1450, 43);
  double (*A)[n] = bench_alloc(sizeof(double[n][n])), (*R)[n] = bench_alloc(sizeof(double[n][n]));
  for (int i = 0; i < n; i++) {
    fill_double(A[i], i + 1, -1, 1);
    for (int j = 0; j < i; j++)
      A[j][i] = A[i][j];
    A[i][i] += n + 1;
  }
  double t0 = now();
  kernel_cholesky(n, A, R);
  report(R, sizeof(double[n][n]), now() - t0);
  free(A), free(R);
}
