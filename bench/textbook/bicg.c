// The two products of a biconjugate gradient step, q = A p and s = A' r, in one pass over A.
// Form: double, run-time sizes, 2-D array, sums in the arrays.
#include "../bench.h"

NOINLINE void kernel_bicg(int n, double A[n][n], const double *p, const double *r, double *q,
                          double *s) {
  for (int i = 0; i < n; i++)
    q[i] = s[i] = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      q[i] += A[i][j] * p[j];
      s[j] += A[i][j] * r[i];
    }
}

int main(int argc, char **argv) {
  int n = SIZE(2450, 53), calls = SIZE(14, 2);
  double *A = NEW(double, (n * n)), *p = NEW(double, n), *r = NEW(double, n);
  double *q = NEW(double, n), *s = NEW(double, n);
  fill_double(A, n * n, -1, 1);
  fill_double(p, n, -1, 1);
  fill_double(r, n, -1, 1);
  double start = now();
  for (int call = 0; call < calls; call++)
    kernel_bicg(n, (void *)A, p, r, q, s);
  double seconds = now() - start;
  print_hash(q, sizeof(double) * n);
  report(s, sizeof(double) * n, seconds);
  free(A), free(p), free(r), free(q), free(s);
}
