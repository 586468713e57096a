// Symmetric rank-2k update of a lower triangle, C = alpha (A B' + B A') + beta C.
// Form: float, run-time sizes, flat arrays, restrict, sum in a scalar.
#include "../bench.h"

NOINLINE void kernel_syr2k(int n, int p, float alpha, const float *restrict A,
                           const float *restrict B, float beta, float *restrict C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++)
        sum += A[i * p + k] * B[j * p + k] + B[i * p + k] * A[j * p + k];
      C[i * n + j] = alpha * sum + beta * C[i * n + j];
    }
}

int main(int argc, char **argv) {
  int n = SIZE(1000, 53), p = SIZE(780, 31);
  float *A = NEW(float, (n * p)), *B = NEW(float, (n * p)), *C = NEW(float, (n * n));
  fill_float(A, n * p, -1, 1);
  fill_float(B, n * p, -1, 1);
  fill_float(C, n * n, -1, 1);
  double start = now();
  kernel_syr2k(n, p, 0.7f, A, B, 1.3f, C);
  report(C, sizeof(float) * n * n, now() - start);
  free(A), free(B), free(C);
}
