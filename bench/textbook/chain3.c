// A chain of three matrix products, G = (A B) (C D).
// Form: double, constant sizes, global 2-D arrays, sums in the array, inlined into main.
#include "../bench.h"

enum { N = 470 };
static double A[N][N], B[N][N], C[N][N], D[N][N], E[N][N], F[N][N], G[N][N];

ALWAYS_INLINE void kernel_product(int n, double X[][N], double Y[][N], double Z[][N]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      Z[i][j] = 0;
      for (int k = 0; k < n; k++)
        Z[i][j] += X[i][k] * Y[k][j];
    }
}

ALWAYS_INLINE void kernel_chain3(int n) {
  kernel_product(n, A, B, E);
  kernel_product(n, C, D, F);
  kernel_product(n, E, F, G);
}

int main(int argc, char **argv) {
  double (*matrices[])[N] = {A, B, C, D, E, F, G};
  for (size_t m = 0; m < sizeof matrices / sizeof *matrices; m++)
    for (int i = 0; i < N; i++)
      fill_double(matrices[m][i], N, -1, 1);
  double start = now();
  if (SMALL)
    kernel_chain3(43);
  else
    kernel_chain3(N);
  report(G, sizeof G, now() - start);
}
