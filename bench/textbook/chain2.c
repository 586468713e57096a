// A chain of two matrix products, D = (A B) C, through the temporary T.
// Form: float, run-time sizes, 2-D arrays, restrict, sums in the array.
#include "../bench.h"

NOINLINE void kernel_chain2(int m, int p, int q, int n, float A[restrict m][p],
                            float B[restrict p][q], float C[restrict q][n], float T[restrict m][q],
                            float D[restrict m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < q; j++) {
      T[i][j] = 0;
      for (int k = 0; k < p; k++)
        T[i][j] += A[i][k] * B[k][j];
    }
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      D[i][j] = 0;
      for (int k = 0; k < q; k++)
        D[i][j] += T[i][k] * C[k][j];
    }
}

int main(int argc, char **argv) {
  int m = SIZE(500, 31), p = SIZE(540, 27), q = SIZE(520, 45), n = SIZE(580, 51);
  float *A = NEW(float, (m * p)), *B = NEW(float, (p * q)), *C = NEW(float, (q * n));
  float *T = NEW(float, (m * q)), *D = NEW(float, (m * n));
  fill_float(A, m * p, -1, 1);
  fill_float(B, p * q, -1, 1);
  fill_float(C, q * n, -1, 1);
  double start = now();
  kernel_chain2(m, p, q, n, (void *)A, (void *)B, (void *)C, (void *)T, (void *)D);
  report(D, sizeof(float) * m * n, now() - start);
  free(A), free(B), free(C), free(T), free(D);
}
