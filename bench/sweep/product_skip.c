// C += A B, skipping the zeros of A.
#include "sweep.h"

NOINLINE void kernel(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++) {
      double factor = A[i * p + k];
      if (factor != 0)
        for (int j = 0; j < n; j++)
          C[i * n + j] += factor * B[k * n + j];
    }
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1), p = EXTENT(2);
  double *A = sparse_doubles(m * p, ARGUMENT(NONZERO_PERCENT));
  double *B = doubles(p * n), *C = doubles(m * n);
  TIME(kernel(m, n, p, A, B, C), C, m * n);
}
