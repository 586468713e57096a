// Solves L X = B for n right-hand sides, by forward substitution.
#include "sweep.h"

NOINLINE void kernel(int m, int n, const double *L, const double *B, double *X) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double rest = B[i * n + j];
      for (int k = 0; k < i; k++)
        rest -= L[i * m + k] * X[k * n + j];
      X[i * n + j] = rest / L[i * m + i];
    }
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1);
  double *L = dominant_doubles(m, m), *B = doubles(m * n), *X = doubles(m * n);
  TIME(kernel(m, n, L, B, X), X, m * n);
}
