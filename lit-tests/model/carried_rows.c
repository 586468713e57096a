// LLVM keeps the last row's pointer in a PHI, and loads a fixed row once. Both are rows of the table.
// RUN: %same_output %s | FileCheck %s
// RUN: %same_output %s --ssa | FileCheck %s
// CHECK: carried_rows.c:[[@LINE+5]]:{{.*}}jammed i by {{.*}}written rows overlap nothing
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int m, double **L) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      L[i][j] = (L[i - 1][j] + L[i][j - 1]) / 3 + L[0][j];
}

int main(void) {
  double *L[40];
  for (int row = 0; row < 40; row++)
    L[row] = doubles(900 + row) + row;
  kernel(opaque(40), opaque(900), L);
  for (int row = 0; row < 40; row++)
    show(L[row], 900);
}
