// Symmetric rank-k update of a lower triangle, C = alpha A A' + beta C.
// Form: double, run-time sizes, 2-D arrays, sum in the array.
#include "../bench.h"

NOINLINE void kernel_syrk(int n, int p, double alpha, double A[n][p], double beta, double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      C[i][j] *= beta;
      for (int k = 0; k < p; k++)
        C[i][j] += alpha * A[i][k] * A[j][k];
    }
}

int main(int argc, char **argv) {
  int n = SIZE(870, 53), p = SIZE(770, 31);
  double *A = NEW(double, (n * p)), *C = NEW(double, (n * n));
  fill_double(A, n * p, -1, 1);
  fill_double(C, n * n, -1, 1);
  double start = now();
  kernel_syrk(n, p, 0.7, (void *)A, 1.3, (void *)C);
  report(C, sizeof(double) * n * n, now() - start);
  free(A), free(C);
}
