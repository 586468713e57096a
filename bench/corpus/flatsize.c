// Contraction of a 3-D tensor with a matrix along its middle axis: Y[i,r,k] = sum_j U[r,j]
// X[i,j,k].
// Idiom flatsize: size_t counters and 3-D flattening, X[(i*nj+j)*nk+k].
#include "../bench.h"

NOINLINE void kernel_contract(size_t ni, size_t nj, size_t nk, size_t nr, const double *X,
                              const double *U, double *Y) {
  for (size_t i = 0; i < ni; i++)
    for (size_t r = 0; r < nr; r++)
      for (size_t k = 0; k < nk; k++) {
        Y[(i * nr + r) * nk + k] = 0.0;
        for (size_t j = 0; j < nj; j++)
          Y[(i * nr + r) * nk + k] += U[r * nj + j] * X[(i * nj + j) * nk + k];
      }
}

int main(int argc, char **argv) {
  size_t ni = SIZE(90, 7), nj = SIZE(210, 19), nk = SIZE(230, 35), nr = SIZE(150, 13);
  double *X = NEW(double, ni * nj * nk), *U = NEW(double, (nr * nj)),
         *Y = NEW(double, ni * nr * nk);
  fill_double(X, ni * nj * nk, -1, 1);
  fill_double(U, nr * nj, -1, 1);
  double t0 = now();
  kernel_contract(ni, nj, nk, nr, X, U, Y);
  report(Y, sizeof(double) * ni * nr * nk, now() - t0);
  free(X), free(U), free(Y);
}
