// The heat equation in a box by explicit Euler steps with a seven-point stencil.
// Form: double, run-time sizes, 3-D arrays, two buffers swapped by pointer.
#include "../bench.h"

NOINLINE void *kernel_heat_3d(int steps, int n, double r, double u[n][n][n], double next[n][n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++) {
          double neighbours = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] +
                              u[i][j][k - 1] + u[i][j][k + 1];
          next[i][j][k] = u[i][j][k] + r * (neighbours - 6 * u[i][j][k]);
        }
    double (*swap)[n][n] = u;
    u = next;
    next = swap;
  }
  return u;
}

int main(int argc, char **argv) {
  int steps = SIZE(76, 7), n = SIZE(150, 23);
  double *u = NEW(double, n * n * n), *next = NEW(double, n * n * n);
  fill_double(u, n * n * n, 1, 2);
  memcpy(next, u, sizeof(double) * n * n * n);
  double start = now();
  void *result = kernel_heat_3d(steps, n, 0.1, (void *)u, (void *)next);
  report(result, sizeof(double) * n * n * n, now() - start);
  free(u), free(next);
}
