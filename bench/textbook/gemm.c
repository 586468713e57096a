// General matrix product, C = alpha A B + beta C.
// Form: double, run-time sizes, flat arrays, sum in a scalar.
#include "../bench.h"

NOINLINE void kernel_gemm(int m, int n, int p, double alpha, const double *A, const double *B,
                          double beta, double *C) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += A[i * p + k] * B[k * n + j];
      C[i * n + j] = alpha * sum + beta * C[i * n + j];
    }
}

int main(int argc, char **argv) {
  int m = SIZE(620, 37), n = SIZE(690, 53), p = SIZE(650, 29);
  double *A = NEW(double, (m * p)), *B = NEW(double, (p * n)), *C = NEW(double, (m * n));
  fill_double(A, m * p, -1, 1);
  fill_double(B, p * n, -1, 1);
  fill_double(C, m * n, -1, 1);
  double start = now();
  kernel_gemm(m, n, p, 0.7, A, B, 1.3, C);
  report(C, sizeof(double) * m * n, now() - start);
  free(A), free(B), free(C);
}
