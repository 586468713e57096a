// Gauss-Seidel sweeps for Poisson's equation, in place and in lexicographic order.
// Form: double, run-time sizes, 2-D arrays.
#include "../bench.h"

NOINLINE void kernel_gauss_seidel(int steps, int n, double f[n][n], double u[n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - f[i][j]);
}

int main(int argc, char **argv) {
  int steps = SIZE(40, 9), n = SIZE(1500, 53);
  double *f = NEW(double, (n * n)), *u = NEW(double, (n * n));
  fill_double(f, n * n, -0.01, 0.01);
  fill_double(u, n * n, 1, 2);
  double start = now();
  kernel_gauss_seidel(steps, n, (void *)f, (void *)u);
  report(u, sizeof(double) * n * n, now() - start);
  free(f), free(u);
}
