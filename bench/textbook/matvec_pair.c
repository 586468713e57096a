// A matrix-vector product and its transposed twin, u += A x and v += A' y.
// Form: float, constant sizes, global 2-D array, sums in the arrays.
#include "../bench.h"

enum { N = 3000 };
static float A[N][N], x[N], y[N], u[N], v[N];

NOINLINE void kernel_matvec_pair(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      u[i] += A[i][j] * x[j];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      v[i] += A[j][i] * y[j];
}

int main(int argc, char **argv) {
  int calls = SIZE(6, 1);
  for (int i = 0; i < N; i++)
    fill_float(A[i], N, -1, 1);
  fill_float(x, N, -1, 1);
  fill_float(y, N, -1, 1);
  double start = now();
  for (int call = 0; call < calls; call++)
    kernel_matvec_pair();
  double seconds = now() - start;
  print_hash(u, sizeof u);
  report(v, sizeof v, seconds);
}
