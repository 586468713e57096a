// The heat equation by Peaceman and Rachford's alternating directions, with fixed boundary values.
// Each half step solves -r x[k-1] + (1 + 2r) x[k] - r x[k+1] = rhs[k] by the Thomas algorithm.
// Form: double, run-time sizes, 2-D arrays, restrict, two scratch rows.
#include "../bench.h"

NOINLINE void kernel_adi(int steps, int n, double r, double u[restrict n][n],
                         double half[restrict n][n], double *restrict c, double *restrict d) {
  for (int t = 0; t < steps; t++) {
    for (int j = 1; j < n - 1; j++) {
      c[0] = 0;
      d[0] = half[0][j];
      for (int i = 1; i < n - 1; i++) {
        double rhs = (1 - 2 * r) * u[i][j] + r * (u[i][j - 1] + u[i][j + 1]);
        double pivot = 1 + 2 * r - r * c[i - 1];
        c[i] = r / pivot;
        d[i] = (rhs + r * d[i - 1]) / pivot;
      }
      for (int i = n - 2; i >= 1; i--)
        half[i][j] = d[i] + c[i] * half[i + 1][j];
    }
    for (int i = 1; i < n - 1; i++) {
      c[0] = 0;
      d[0] = u[i][0];
      for (int j = 1; j < n - 1; j++) {
        double rhs = (1 - 2 * r) * half[i][j] + r * (half[i - 1][j] + half[i + 1][j]);
        double pivot = 1 + 2 * r - r * c[j - 1];
        c[j] = r / pivot;
        d[j] = (rhs + r * d[j - 1]) / pivot;
      }
      for (int j = n - 2; j >= 1; j--)
        u[i][j] = d[j] + c[j] * u[i][j + 1];
    }
  }
}

int main(int argc, char **argv) {
  int steps = SIZE(14, 3), n = SIZE(1100, 53);
  double *u = NEW(double, (n * n)), *half = NEW(double, (n * n));
  double *c = NEW(double, n), *d = NEW(double, n);
  fill_double(u, n * n, 1, 2);
  memcpy(half, u, sizeof(double) * n * n);
  double start = now();
  kernel_adi(steps, n, 0.4, (void *)u, (void *)half, c, d);
  report(u, sizeof(double) * n * n, now() - start);
  free(u), free(half), free(c), free(d);
}
