// Cholesky factorization A = L L' in place, row by row (Cholesky-Banachiewicz).
// Form: double, run-time size, flat array, sums in scalars.
#include "../bench.h"
#include <math.h>

NOINLINE void kernel_cholesky(int n, double *A) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double rest = A[i * n + j];
      for (int k = 0; k < j; k++)
        rest -= A[i * n + k] * A[j * n + k];
      A[i * n + j] = rest / A[j * n + j];
    }
    double rest = A[i * n + i];
    for (int k = 0; k < i; k++)
      rest -= A[i * n + k] * A[i * n + k];
    A[i * n + i] = sqrt(rest);
  }
}

int main(int argc, char **argv) {
  int n = SIZE(1190, 59);
  double *A = NEW(double, (n * n));
  // Only the lower triangle is read. A dominant diagonal makes the matrix positive definite.
  fill_double(A, n * n, -1, 1);
  for (int i = 0; i < n; i++)
    A[i * n + i] += n + 1;
  double start = now();
  kernel_cholesky(n, A);
  report(A, sizeof(double) * n * n, now() - start);
  free(A);
}
