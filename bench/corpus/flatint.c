// Dense matrix product C += A * B of rectangular matrices, in textbook i-j-k order.
// Idiom flatint: row-major arrays flattened by hand with int subscripts, A[i*n+j].
#include "../bench.h"

NOINLINE void kernel_matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++)
        C[i * n + j] += A[i * p + k] * B[k * n + j];
}

int main(int argc, char **argv) {
  int m = SIZE(830, 23), n = SIZE(910, 37), p = SIZE(870, 19);
  double *A = NEW(double, (m * p)), *B = NEW(double, (p * n)), *C = NEW(double, (m * n));
  fill_double(A, m * p, -1, 1);
  fill_double(B, p * n, -1, 1);
  fill_double(C, m * n, -1, 1);
  double t0 = now();
  kernel_matmul(m, n, p, A, B, C);
  report(C, sizeof(double) * m * n, now() - t0);
  free(A), free(B), free(C);
}
