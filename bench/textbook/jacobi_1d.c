// Jacobi iteration with a three-point stencil, copying the new values back after each sweep.
// Form: double, run-time sizes, vectors, restrict.
#include "../bench.h"

NOINLINE void kernel_jacobi_1d(int steps, int n, double *restrict u, double *restrict next) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      next[i] = 0.25 * (u[i - 1] + u[i + 1]) + 0.5 * u[i];
    for (int i = 1; i < n - 1; i++)
      u[i] = next[i];
  }
}

int main(int argc, char **argv) {
  int steps = SIZE(64, 19), n = SIZE(3000000, 1013);
  double *u = NEW(double, n), *next = NEW(double, n);
  fill_double(u, n, 1, 2);
  double start = now();
  kernel_jacobi_1d(steps, n, u, next);
  report(u, sizeof(double) * n, now() - start);
  free(u), free(next);
}
