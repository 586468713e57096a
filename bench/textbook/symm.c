// C = alpha A B + beta C for a symmetric A of which only the lower triangle is stored.
// Form: double, run-time sizes, 2-D arrays, sum in a scalar.
#include "../bench.h"

NOINLINE void kernel_symm(int m, int n, double alpha, double A[m][m], double B[m][n], double beta,
                          double C[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k <= i; k++)
        sum += A[i][k] * B[k][j];
      for (int k = i + 1; k < m; k++)
        sum += A[k][i] * B[k][j];
      C[i][j] = alpha * sum + beta * C[i][j];
    }
}

int main(int argc, char **argv) {
  int m = SIZE(630, 41), n = SIZE(710, 53);
  double *A = NEW(double, (m * m)), *B = NEW(double, (m * n)), *C = NEW(double, (m * n));
  fill_double(A, m * m, -1, 1);
  fill_double(B, m * n, -1, 1);
  fill_double(C, m * n, -1, 1);
  double start = now();
  kernel_symm(m, n, 0.7, (void *)A, (void *)B, 1.3, (void *)C);
  report(C, sizeof(double) * m * n, now() - start);
  free(A), free(B), free(C);
}
