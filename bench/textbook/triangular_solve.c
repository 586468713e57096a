// Solves L x = b for a lower triangular L by forward substitution.
// Form: double, run-time size, 2-D array, sum in the array.
#include "../bench.h"

NOINLINE void kernel_triangular_solve(int n, double L[n][n], const double *b, double *x) {
  for (int i = 0; i < n; i++) {
    x[i] = b[i];
    for (int j = 0; j < i; j++)
      x[i] -= L[i][j] * x[j];
    x[i] /= L[i][i];
  }
}

int main(int argc, char **argv) {
  int n = SIZE(3100, 59), calls = SIZE(50, 2);
  double (*L)[n] = bench_alloc(sizeof(double[n][n]));
  double *b = NEW(double, n), *x = NEW(double, n);
  for (int i = 0; i < n; i++) {
    fill_double(L[i], i, -1, 1);
    L[i][i] = n;
  }
  fill_double(b, n, -1, 1);
  double start = now();
  for (int call = 0; call < calls; call++)
    kernel_triangular_solve(n, L, b, x);
  report(x, sizeof(double) * n, now() - start);
  free(L), free(b), free(x);
}
