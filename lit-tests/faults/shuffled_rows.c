// The guard's sort orders many shuffled rows, and so finds the one pair that shares a cell.
// RUN: %forced | %check_trace
#include "case.h"

KERNEL void kernel(int n, int m, double **A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      A[i][j] = A[i][j] / 2 + i;
}

enum { M = 4 };

static void run(int n, int overlaps) {
  double *data = doubles(n * M), **A = malloc(n * sizeof *A);
  for (int i = 0; i < n; i++) {
    int other = rand() % (i + 1);
    A[i] = data + i * M;
    double *own = A[i];
    A[i] = A[other], A[other] = own;
  }
  int moved = rand() % n;
  A[moved] += A[moved] == data ? overlaps : -overlaps;
  kernel(n, opaque(M), A);
  show(data, n * M);
}

int main(void) {
  static const int counts[] = {2, 3, 4, 5, 13, 14, 100, 1000, 50000};
  for (int overlaps = 0; overlaps < 2; overlaps++)
    for (int each = 0; each < 9; each++)
      run(opaque(counts[each]), overlaps);
}
// CHECK-COUNT-9: kernel: optimized
// CHECK-COUNT-9: kernel: original
