// A rank-2 update and two products: A += a b' + c d', x = beta A' y + z, w = alpha A x.
// Form: double, run-time sizes, flat arrays, restrict, sums in scalars.
#include "../bench.h"

NOINLINE void kernel_rank2_update(int n, double alpha, double beta, double *restrict A,
                                  const double *a, const double *b, const double *c,
                                  const double *d, const double *y, const double *z,
                                  double *restrict x, double *restrict w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      A[i * n + j] += a[i] * b[j] + c[i] * d[j];
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += A[j * n + i] * y[j];
    x[i] = beta * sum + z[i];
  }
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += A[i * n + j] * x[j];
    w[i] = alpha * sum;
  }
}

int main(int argc, char **argv) {
  int n = SIZE(2350, 53), calls = SIZE(9, 2);
  double *A = NEW(double, (n * n)), *x = NEW(double, n), *w = NEW(double, n);
  double (*in)[n] = bench_alloc(sizeof(double[6][n]));
  fill_double(A, n * n, -1, 1);
  for (int i = 0; i < 6; i++)
    fill_double(in[i], n, -1, 1);
  double start = now();
  for (int call = 0; call < calls; call++)
    kernel_rank2_update(n, 0.7, 1.3, A, in[0], in[1], in[2], in[3], in[4], in[5], x, w);
  double seconds = now() - start;
  print_hash(A, sizeof(double) * n * n);
  print_hash(x, sizeof(double) * n);
  report(w, sizeof(double) * n, seconds);
  free(A), free(x), free(w), free(in);
}
