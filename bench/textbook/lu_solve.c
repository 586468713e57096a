// Solves A x = b by Doolittle's factorization in place, then forward and back substitution.
// Form: double, run-time size, flat arrays, restrict, sums in scalars.
#include "../bench.h"

NOINLINE void kernel_lu_solve(int n, double *restrict A, const double *restrict b,
                              double *restrict y, double *restrict x) {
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
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < i; j++)
      sum += A[i * n + j] * y[j];
    y[i] = b[i] - sum;
  }
  for (int i = n - 1; i >= 0; i--) {
    double sum = 0;
    for (int j = i + 1; j < n; j++)
      sum += A[i * n + j] * x[j];
    x[i] = (y[i] - sum) / A[i * n + i];
  }
}

int main(int argc, char **argv) {
  int n = SIZE(980, 59);
  double *A = NEW(double, (n * n)), *b = NEW(double, n), *y = NEW(double, n), *x = NEW(double, n);
  // A dominant diagonal makes pivoting unnecessary.
  fill_double(A, n * n, -1, 1);
  for (int i = 0; i < n; i++)
    A[i * n + i] += n + 1;
  fill_double(b, n, -1, 1);
  double start = now();
  kernel_lu_solve(n, A, b, y, x);
  double seconds = now() - start;
  print_hash(A, sizeof(double) * n * n);
  report(x, sizeof(double) * n, seconds);
  free(A), free(b), free(y), free(x);
}
