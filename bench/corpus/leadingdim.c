// Solves L X = B in place for many right-hand sides by row-oriented forward substitution.
// Idiom leadingdim: column-major matrices with BLAS-style leading dimensions, a[i+j*lda].
#include "../bench.h"

NOINLINE void kernel_forward_solve(int n, int nrhs, const double *l, int ldl, double *b, int ldb) {
  for (int j = 0; j < nrhs; j++)
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < i; k++)
        b[i + j * ldb] -= l[i + k * ldl] * b[k + j * ldb];
      b[i + j * ldb] /= l[i + i * ldl];
    }
}

int main(int argc, char **argv) {
  int n = SIZE(1300, 37), nrhs = SIZE(700, 15), ldl = SIZE(1310, 41), ldb = SIZE(1304, 39);
  double *l = NEW(double, (ldl * n)), *b = NEW(double, (ldb * nrhs));
  fill_double(l, ldl * n, -1, 1);
  fill_double(b, ldb * nrhs, -1, 1);
  for (int i = 0; i < n; i++)
    l[i + i * ldl] += n;
  double t0 = now();
  kernel_forward_solve(n, nrhs, l, ldl, b, ldb);
  report(b, sizeof(double) * ldb * nrhs, now() - t0);
  free(l), free(b);
}
