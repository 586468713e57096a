// The square matrix product C += A B, as three loops or, with -DOPENBLAS, as a call to dgemm.
// The argument is the number of rows. The time is that of the fastest call in half a second.
#include "../bench.h"
#include <math.h>

#ifdef OPENBLAS
#include <cblas.h>

NOINLINE void kernel_product(int n, double A[n][n], double B[n][n], double C[n][n]) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, *A, n, *B, n, 1, *C, n);
}
#else
NOINLINE void kernel_product(int n, double A[n][n], double B[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}
#endif

// Multiples of 2^-16 in [-1, 1]. Their products add up exactly in any order, so dgemm, which
// reassociates, gives the same hash as the loops.
static void fill_exact(double *p, size_t count) {
  for (size_t i = 0; i < count; i++)
    p[i] = (bench_random() >> 7) / 65536.0 - 1;
}

int main(int argc, char **argv) {
  int n = argc > 1 && !SMALL ? atoi(argv[1]) : SIZE(1000, 53);
  size_t count = (size_t)n * n;
  double *A = NEW(double, count), *B = NEW(double, count), *C = NEW(double, count);
  fill_exact(A, count);
  fill_exact(B, count);
  double fastest = INFINITY, deadline = now() + 0.5;
  do {
    memset(C, 0, sizeof(double) * count);
    double start = now();
    kernel_product(n, (void *)A, (void *)B, (void *)C);
    fastest = fmin(fastest, now() - start);
  } while (now() < deadline);
#ifdef OPENBLAS
  fprintf(stderr, "library %s\n", openblas_get_config());
  fprintf(stderr, "core %s\n", openblas_get_corename());
#endif
  report(C, sizeof(double) * count, fastest);
  free(A), free(B), free(C);
}
