// Durbin's recursion for the Yule-Walker equations: sum over j of r[|i - j|] a[j] = r[i], i = 1..n.
// Form: double, run-time size, vectors, sum in a scalar.
#include "../bench.h"

NOINLINE void kernel_durbin(int n, const double *r, double *a, double *next) {
  double error = r[0];
  for (int k = 1; k <= n; k++) {
    double residual = r[k];
    for (int j = 1; j < k; j++)
      residual -= a[j] * r[k - j];
    double reflection = residual / error;
    for (int j = 1; j < k; j++)
      next[j] = a[j] - reflection * a[k - j];
    for (int j = 1; j < k; j++)
      a[j] = next[j];
    a[k] = reflection;
    error *= 1 - reflection * reflection;
  }
}

int main(int argc, char **argv) {
  int n = SIZE(20000, 83);
  double *r = NEW(double, n + 1), *a = NEW(double, n + 1), *next = NEW(double, n + 1);
  // A convex, decreasing sequence is positive definite; a slow decay keeps clear of denormals.
  for (int k = 0; k <= n; k++)
    r[k] = 1.0 / (1 + k);
  double start = now();
  kernel_durbin(n, r, a, next);
  report(a, sizeof(double) * (n + 1), now() - start);
  free(r), free(a), free(next);
}
