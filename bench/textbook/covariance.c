// Sample covariance matrix of n observations (rows) of p variables (columns).
// Form: double, run-time sizes, flat arrays, sums in scalars, inlined into main.
#include "../bench.h"

ALWAYS_INLINE void kernel_covariance(int n, int p, const double *X, double *mean, double *S) {
  for (int j = 0; j < p; j++) {
    double sum = 0;
    for (int k = 0; k < n; k++)
      sum += X[k * p + j];
    mean[j] = sum / n;
  }
  for (int i = 0; i < p; i++)
    for (int j = i; j < p; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += (X[k * p + i] - mean[i]) * (X[k * p + j] - mean[j]);
      S[i * p + j] = S[j * p + i] = sum / (n - 1);
    }
}

int main(int argc, char **argv) {
  int n = SIZE(780, 37), p = SIZE(660, 53);
  double *X = NEW(double, (n * p)), *mean = NEW(double, p), *S = NEW(double, (p * p));
  fill_double(X, n * p, 0, 10);
  double start = now();
  kernel_covariance(n, p, X, mean, S);
  report(S, sizeof(double) * p * p, now() - start);
  free(X), free(mean), free(S);
}
