// Pearson correlation matrix of n observations of p variables, which are standardized in place.
// Form: float, run-time sizes, 2-D arrays, moments in scalars and products in the array.
#include "../bench.h"
#include <math.h>

NOINLINE void kernel_correlation(int n, int p, float X[n][p], float R[p][p]) {
  for (int j = 0; j < p; j++) {
    float sum = 0, squares = 0;
    for (int k = 0; k < n; k++)
      sum += X[k][j];
    float mean = sum / n;
    for (int k = 0; k < n; k++)
      squares += (X[k][j] - mean) * (X[k][j] - mean);
    float norm = sqrtf(squares);
    for (int k = 0; k < n; k++)
      X[k][j] = (X[k][j] - mean) / norm;
  }
  for (int i = 0; i < p; i++) {
    for (int j = 0; j < i; j++) {
      R[i][j] = 0;
      for (int k = 0; k < n; k++)
        R[i][j] += X[k][i] * X[k][j];
      R[j][i] = R[i][j];
    }
    R[i][i] = 1;
  }
}

int main(int argc, char **argv) {
  int n = SIZE(850, 37), p = SIZE(740, 53);
  float *X = NEW(float, (n * p)), *R = NEW(float, (p * p));
  fill_float(X, n * p, 0, 10);
  double start = now();
  kernel_correlation(n, p, (void *)X, (void *)R);
  report(R, sizeof(float) * p * p, now() - start);
  free(X), free(R);
}
