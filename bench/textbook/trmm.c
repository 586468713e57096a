// Triangular matrix product in place, B = alpha U B, for an upper triangular U with unit diagonal.
// Form: double, run-time sizes, flat arrays, sum in the array.
#include "../bench.h"

NOINLINE void kernel_trmm(int m, int n, double alpha, const double *U, double *B) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      for (int k = i + 1; k < m; k++)
        B[i * n + j] += U[i * m + k] * B[k * n + j];
      B[i * n + j] *= alpha;
    }
}

int main(int argc, char **argv) {
  int m = SIZE(810, 41), n = SIZE(890, 53);
  double *U = NEW(double, (m * m)), *B = NEW(double, (m * n));
  fill_double(U, m * m, -1, 1);
  fill_double(B, m * n, -1, 1);
  double start = now();
  kernel_trmm(m, n, 0.7, U, B);
  report(B, sizeof(double) * m * n, now() - start);
  free(U), free(B);
}
