// C += A B, row by row, in single precision.
#include "sweep.h"

NOINLINE void kernel(int m, int n, int p, const float *A, const float *B, float *C) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++)
        C[i * n + j] += A[i * p + k] * B[k * n + j];
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1), p = EXTENT(2);
  float *A = floats(m * p), *B = floats(p * n), *C = floats(m * n);
  TIME(kernel(m, n, p, A, B, C), C, m * n);
}
