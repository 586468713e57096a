// Jacobi iteration for Laplace's equation, two sweeps at a time: from u to v and back.
// Form: double, constant grid, global 2-D arrays, inlined into main.
#include "../bench.h"

enum { N = 1900 };
static double u[N][N], v[N][N];

ALWAYS_INLINE void kernel_sweep(double from[N][N], double to[N][N]) {
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
}

int main(int argc, char **argv) {
  int pairs = SIZE(44, 2);
  for (int i = 0; i < N; i++)
    fill_double(u[i], N, 1, 2);
  memcpy(v, u, sizeof u);
  double start = now();
  for (int t = 0; t < pairs; t++) {
    kernel_sweep(u, v);
    kernel_sweep(v, u);
  }
  report(u, sizeof u, now() - start);
}
