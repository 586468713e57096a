// B = A'.
#include "sweep.h"

NOINLINE void kernel(int m, int n, const double *A, double *B) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      B[j * m + i] = A[i * n + j];
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1);
  double *A = doubles(m * n), *B = doubles(m * n);
  TIME(kernel(m, n, A, B), B, m * n);
}
