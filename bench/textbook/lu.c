// LU factorization in place by Gaussian elimination, without pivoting.
// Form: double, run-time size, 2-D array, updates in the array.
#include "../bench.h"

NOINLINE void kernel_lu(int n, double A[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      A[i][k] /= A[k][k];
      for (int j = k + 1; j < n; j++)
        A[i][j] -= A[i][k] * A[k][j];
    }
}

int main(int argc, char **argv) {
  int n = SIZE(1150, 59);
  double *A = NEW(double, (n * n));
  // A dominant diagonal makes pivoting unnecessary.
  fill_double(A, n * n, -1, 1);
  for (int i = 0; i < n; i++)
    A[i * n + i] += n + 1;
  double start = now();
  kernel_lu(n, (void *)A);
  report(A, sizeof(double) * n * n, now() - start);
  free(A);
}
