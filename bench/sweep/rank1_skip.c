// A += x y', skipping the zeros of x.
#include "sweep.h"

NOINLINE void kernel(int m, int n, const double *x, const double *y, double *A) {
  for (int i = 0; i < m; i++)
    if (x[i] != 0)
      for (int j = 0; j < n; j++)
        A[i * n + j] += x[i] * y[j];
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1);
  double *x = sparse_doubles(m, ARGUMENT(NONZERO_PERCENT)), *y = doubles(n), *A = doubles(m * n);
  TIME(kernel(m, n, x, y, A), A, m * n);
}
