// C = A B, by dot products.
#include "sweep.h"

NOINLINE void kernel(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += A[i * p + k] * B[k * n + j];
      C[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1), p = EXTENT(2);
  double *A = doubles(m * p), *B = doubles(p * n), *C = doubles(m * n);
  TIME(kernel(m, n, p, A, B, C), C, m * n);
}
