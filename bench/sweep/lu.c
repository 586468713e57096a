// Right-looking LU factorization of an m by n matrix, without pivoting.
#include "sweep.h"

NOINLINE void kernel(int m, int n, double *A) {
  int pivots = m < n ? m : n;
  for (int k = 0; k < pivots; k++)
    for (int i = k + 1; i < m; i++) {
      A[i * n + k] /= A[k * n + k];
      for (int j = k + 1; j < n; j++)
        A[i * n + j] -= A[i * n + k] * A[k * n + j];
    }
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1);
  double *fresh = dominant_doubles(m, n), *A = doubles(m * n);
  // Factoring the factors again and again would end in subnormals.
  TIME(kernel(m, n, memcpy(A, fresh, sizeof *A * m * n)), A, m * n);
}
