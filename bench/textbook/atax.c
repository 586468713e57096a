// The operator of the normal equations, y = A' (A x).
// Form: double, run-time sizes, flat arrays, sums in scalars.
#include "../bench.h"

NOINLINE void kernel_atax(int m, int n, const double *A, const double *x, double *t, double *y) {
  for (int i = 0; i < m; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += A[i * n + j] * x[j];
    t[i] = sum;
  }
  for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int i = 0; i < m; i++)
      sum += A[i * n + j] * t[i];
    y[j] = sum;
  }
}

int main(int argc, char **argv) {
  int m = SIZE(2300, 43), n = SIZE(2500, 53), calls = SIZE(8, 2);
  double *A = NEW(double, (m * n)), *x = NEW(double, n), *t = NEW(double, m), *y = NEW(double, n);
  fill_double(A, m * n, -1, 1);
  fill_double(x, n, -1, 1);
  double start = now();
  for (int call = 0; call < calls; call++)
    kernel_atax(m, n, A, x, t, y);
  report(y, sizeof(double) * n, now() - start);
  free(A), free(x), free(t), free(y);
}
