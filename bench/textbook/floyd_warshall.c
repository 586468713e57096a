// Lengths of the shortest paths between all pairs of vertices, by Floyd and Warshall.
// Form: int, run-time size, flat array, minimum in the array.
#include "../bench.h"

NOINLINE void kernel_floyd_warshall(int n, int *D) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        int through = D[i * n + k] + D[k * n + j];
        D[i * n + j] = through < D[i * n + j] ? through : D[i * n + j];
      }
}

int main(int argc, char **argv) {
  int n = SIZE(780, 53);
  int *D = NEW(int, (n * n));
  fill_int(D, n * n, 1, 100000);
  for (int i = 0; i < n; i++)
    D[i * n + i] = 0;
  double start = now();
  kernel_floyd_warshall(n, D);
  report(D, sizeof(int) * n * n, now() - start);
  free(D);
}
