// y += A' x, walking down the columns.
#include "sweep.h"

NOINLINE void kernel(int m, int n, const double *A, const double *x, double *y) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      y[j] += A[i * n + j] * x[i];
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1);
  double *A = doubles(m * n), *x = doubles(m), *y = doubles(n);
  TIME(kernel(m, n, A, x, y), y, n);
}
