// QR factorization by modified Gram-Schmidt; Q overwrites A.
// Form: double, run-time sizes, 2-D arrays, the norm in a scalar and the projections in the array.
#include "../bench.h"
#include <math.h>

NOINLINE void kernel_gram_schmidt(int m, int n, double A[m][n], double R[n][n]) {
  for (int k = 0; k < n; k++) {
    double squares = 0;
    for (int i = 0; i < m; i++)
      squares += A[i][k] * A[i][k];
    R[k][k] = sqrt(squares);
    for (int i = 0; i < m; i++)
      A[i][k] /= R[k][k];
    for (int j = k + 1; j < n; j++) {
      R[k][j] = 0;
      for (int i = 0; i < m; i++)
        R[k][j] += A[i][k] * A[i][j];
      for (int i = 0; i < m; i++)
        A[i][j] -= R[k][j] * A[i][k];
    }
  }
}

int main(int argc, char **argv) {
  int m = SIZE(690, 59), n = SIZE(590, 43);
  double *A = NEW(double, (m * n)), *R = NEW(double, (n * n));
  fill_double(A, m * n, -1, 1);
  double start = now();
  kernel_gram_schmidt(m, n, (void *)A, (void *)R);
  double seconds = now() - start;
  print_hash(A, sizeof(double) * m * n);
  report(R, sizeof(double) * n * n, seconds);
  free(A), free(R);
}
