// Nussinov's RNA folding: S[i][j] is the greatest number of nested base pairs among bases i to j.
// Form: int, run-time size, 2-D array, maximum in a scalar.
#include "../bench.h"

// Numbered so that the bases of a Watson-Crick pair add up to U.
enum { A, C, G, U };

static inline int max(int a, int b) { return a > b ? a : b; }

NOINLINE void kernel_nussinov(int n, const int *base, int S[n][n]) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      int best = S[i + 1][j - 1] + (base[i] + base[j] == U);
      for (int k = i; k < j; k++)
        best = max(best, S[i][k] + S[k + 1][j]);
      S[i][j] = best;
    }
}

int main(int argc, char **argv) {
  int n = SIZE(1150, 67);
  int *base = NEW(int, n), *S = NEW(int, (n * n));
  fill_int(base, n, A, U);
  double start = now();
  kernel_nussinov(n, base, (void *)S);
  report(S, sizeof(int) * n * n, now() - start);
  free(base), free(S);
}
