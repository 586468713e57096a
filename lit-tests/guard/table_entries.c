// Neither the guard nor a prefetch reads an entry of a table that the original does not.
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// CHECK-COUNT-2: kernel: optimized
#include "case.h"
#include <sys/mman.h>

KERNEL void kernel(int n, int m, double **A, double **B, double **C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[k][i] * B[k][j];
}

// A table with an inaccessible page right after it, or right before it.
static double **fenced(int rows, int at_end) {
  enum { PAGE = 1 << 16 };
  char *all = mmap(0, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(all + PAGE, PAGE, PROT_READ | PROT_WRITE);
  double **table = at_end ? (double **)(all + 2 * PAGE) - rows : (double **)(all + PAGE);
  for (int row = 0; row < rows; row++)
    table[row] = doubles(64 + row) + row;
  return table;
}

int main(void) {
  for (int at_end = 0; at_end < 2; at_end++) {
    double **C = fenced(48, at_end);
    kernel(opaque(48), opaque(61), fenced(48, at_end), fenced(48, at_end), C);
    for (int row = 0; row < 48; row++)
      show(C[row], 61);
  }
}
