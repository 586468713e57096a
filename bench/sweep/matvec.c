// y = A x.
#include "sweep.h"

NOINLINE void kernel(int m, int n, const double *A, const double *x, double *y) {
  for (int i = 0; i < m; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += A[i * n + j] * x[j];
    y[i] = sum;
  }
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1);
  double *A = doubles(m * n), *x = doubles(n), *y = doubles(m);
  TIME(kernel(m, n, A, x, y), y, m);
}
