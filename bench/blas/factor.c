// LU factorization without pivoting or, with -DCHOLESKY, Cholesky's, as in the textbook kernels.
// With -DOPENBLAS they are calls to dgetrf and dpotrf.
#include "blas.h"

#ifdef CHOLESKY
enum { THIRDS = 1 };
#else
enum { THIRDS = 2 };
#endif

void dpotrf_(const char *, int *, double *, int *, int *, size_t);
void dgetrf_(int *, int *, double *, int *, int *, int *);

NOINLINE void kernel_factor(int n, double A[n][n]) {
#ifdef OPENBLAS
  int fault, pivots[n];
  THIRDS == 1 ? dpotrf_("U", &n, *A, &n, &fault, 1) : dgetrf_(&n, &n, *A, &n, pivots, &fault);
#elif defined(CHOLESKY)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        A[i][j] -= A[i][k] * A[j][k];
      A[i][j] /= A[j][j];
    }
    for (int k = 0; k < i; k++)
      A[i][i] -= A[i][k] * A[i][k];
    A[i][i] = sqrt(A[i][i]);
  }
#else
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      A[i][k] /= A[k][k];
      for (int j = k + 1; j < n; j++)
        A[i][j] -= A[i][k] * A[k][j];
    }
#endif
}

int main(int argc, char **argv) {
  int n = rows(argc, argv);
  size_t count = (size_t)n * n;
  double *given = NEW(double, count), *A = NEW(double, count), lost = 0;
  // With a dominant diagonal dgetrf exchanges no rows.
  fill_double(given, count, -1, 1);
  for (int i = 0; i < n; i++)
    given[i * n + i] = n + 1;
  double fastest = INFINITY, deadline = now() + WINDOW_S;
  do {
    memcpy(A, given, sizeof(double) * count);
    double start = now();
    kernel_factor(n, (void *)A);
    fastest = fmin(fastest, now() - start);
  } while (now() < deadline);
  // The library rounds differently, so only the leading digits of what the pivots lose can agree.
  for (int i = 0; i < n; i++)
    lost += (THIRDS == 1 ? sqrt(n + 1) : n + 1) - A[i * n + i];
  printf("%.5e\n", lost);
  report_call(THIRDS / 3.0 * n * n * n, fastest);
  free(given), free(A);
}
