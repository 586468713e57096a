// Global sequence alignment scores (linear gap cost), keeping the whole table for traceback.
// Idiom intdp: integer dynamic programming in which each cell needs its left, upper and diagonal
// neighbours.
#include "../bench.h"

static int max2(int a, int b) { return a > b ? a : b; }

NOINLINE void kernel_align(int n, int m, const char *s, const char *t, int match, int mismatch,
                           int gap, int *score) {
  int w = m + 1;
  for (int j = 0; j <= m; j++)
    score[j] = -gap * j;
  for (int i = 1; i <= n; i++) {
    score[i * w] = -gap * i;
    for (int j = 1; j <= m; j++) {
      int diagonal = score[(i - 1) * w + j - 1] + (s[i - 1] == t[j - 1] ? match : mismatch);
      int skip = max2(score[(i - 1) * w + j], score[i * w + j - 1]) - gap;
      score[i * w + j] = max2(diagonal, skip);
    }
  }
}

int main(int argc, char **argv) {
  int n = SIZE(2300, 37), m = SIZE(2700, 43), runs = SIZE(24, 7);
  char *s = NEW(char, n), *t = NEW(char, m);
  int *score = NEW(int, (n + 1) * (m + 1));
  for (int i = 0; i < n; i++)
    s[i] = "ACGT"[bench_random() >> 22];
  for (int j = 0; j < m; j++)
    t[j] = "ACGT"[bench_random() >> 22];
  double t0 = now();
  for (int r = 0; r < runs; r++)
    kernel_align(n, m, s, t, 5, -4, 2 + r % 5, score);
  report(score, sizeof(int) * (n + 1) * (m + 1), now() - t0);
  free(s), free(t), free(score);
}
