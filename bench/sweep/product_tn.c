// C += A' B, as a sum of outer products.
#include "sweep.h"

NOINLINE void kernel(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int k = 0; k < p; k++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        C[i * n + j] += A[k * m + i] * B[k * n + j];
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1), p = EXTENT(2);
  double *A = doubles(m * p), *B = doubles(p * n), *C = doubles(m * n);
  TIME(kernel(m, n, p, A, B, C), C, m * n);
}
