// The square matrix product C += A B, as three loops or, with -DOPENBLAS, as a call to gemm.
// -DSINGLE makes it float, and -DTRANSPOSE_A and -DTRANSPOSE_B transpose an operand.
#include "blas.h"

#ifdef SINGLE
typedef float Real;
#define GEMM cblas_sgemm
#else
typedef double Real;
#define GEMM cblas_dgemm
#endif
#ifndef TRANSPOSE_A
#define TRANSPOSE_A 0
#endif
#ifndef TRANSPOSE_B
#define TRANSPOSE_B 0
#endif

NOINLINE void kernel_product(int n, Real A[n][n], Real B[n][n], Real C[n][n]) {
#ifdef OPENBLAS
  GEMM(CblasRowMajor, TRANSPOSE_A ? CblasTrans : CblasNoTrans,
       TRANSPOSE_B ? CblasTrans : CblasNoTrans, n, n, n, 1, *A, n, *B, n, 1, *C, n);
#else
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += (TRANSPOSE_A ? A[k][i] : A[i][k]) * (TRANSPOSE_B ? B[j][k] : B[k][j]);
#endif
}

// Multiples of 1/32 in [-1, 1]. Their products add up exactly in any order, so gemm, which
// reassociates, gives the same hash as the loops.
static void fill_exact(Real *p, size_t count) {
  for (size_t i = 0; i < count; i++)
    p[i] = (bench_random() >> 18) / 32.0 - 1;
}

int main(int argc, char **argv) {
  int n = rows(argc, argv);
  size_t count = (size_t)n * n;
  Real *A = NEW(Real, count), *B = NEW(Real, count), *C = NEW(Real, count);
  fill_exact(A, count);
  fill_exact(B, count);
  double fastest = INFINITY, deadline = now() + WINDOW_S;
  do {
    memset(C, 0, sizeof(Real) * count);
    double start = now();
    kernel_product(n, (void *)A, (void *)B, (void *)C);
    fastest = fmin(fastest, now() - start);
  } while (now() < deadline);
  print_hash(C, sizeof(Real) * count);
  report_call(2.0 * n * n * n, fastest);
  free(A), free(B), free(C);
}
