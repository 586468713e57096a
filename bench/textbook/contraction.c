// Batched tensor contraction in place: every fibre X[b][i][:] is multiplied by the matrix M.
// Form: double, constant sizes but for the batch, 3-D array, sums in a scratch row.
#include "../bench.h"

enum { ROWS = 120, MODES = 150 };

NOINLINE void kernel_contraction(int batch, double X[][ROWS][MODES], double M[MODES][MODES]) {
  double fibre[MODES];
  for (int b = 0; b < batch; b++)
    for (int i = 0; i < ROWS; i++) {
      for (int j = 0; j < MODES; j++) {
        fibre[j] = 0;
        for (int k = 0; k < MODES; k++)
          fibre[j] += X[b][i][k] * M[k][j];
      }
      for (int j = 0; j < MODES; j++)
        X[b][i][j] = fibre[j];
    }
}

int main(int argc, char **argv) {
  int batch = SIZE(160, 3);
  double *X = NEW(double, batch * ROWS * MODES), *M = NEW(double, (MODES * MODES));
  fill_double(X, batch * ROWS * MODES, -1, 1);
  fill_double(M, MODES * MODES, -1, 1);
  double start = now();
  kernel_contraction(batch, (void *)X, (void *)M);
  report(X, sizeof(double) * batch * ROWS * MODES, now() - start);
  free(X), free(M);
}
