// Diffusion on m by n points inside a fixed border, to a second grid and back in each step.
#include "sweep.h"

NOINLINE void kernel(int m, int n, int steps, double u[][n + 2], double v[][n + 2]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i <= m; i++)
      for (int j = 1; j <= n; j++)
        v[i][j] = 0.5 * u[i][j] + 0.125 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    for (int i = 1; i <= m; i++)
      for (int j = 1; j <= n; j++)
        u[i][j] = 0.5 * v[i][j] + 0.125 * (v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1]);
  }
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1), steps = EXTENT(2), points = (m + 2) * (n + 2);
  double *u = doubles(points), *v = doubles(points);
  TIME(kernel(m, n, steps, (void *)u, (void *)v), u, points);
}
