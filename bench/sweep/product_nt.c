// C += A B', as in a dense layer of a neural network, in single precision.
#include "sweep.h"

NOINLINE void kernel(int m, int n, int p, const float *A, const float *B, float *C) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = C[i * n + j];
      for (int k = 0; k < p; k++)
        sum += A[i * p + k] * B[j * p + k];
      C[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1), p = EXTENT(2);
  float *A = floats(m * p), *B = floats(p * n), *C = floats(m * n);
  TIME(kernel(m, n, p, A, B, C), C, m * n);
}
