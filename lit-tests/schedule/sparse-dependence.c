// In Floyd and Warshall's algorithm only the vector that holds column k depends on itself.
// RUN: %same_output %s -march=native | FileCheck %s
// CHECK: vectorized j by
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, double D[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (D[i][k] + D[k][j] < D[i][j])
          D[i][j] = D[i][k] + D[k][j];
}

int main(void) {
  double *D = doubles(43 * 43);
  // With a negative cycle, column k does change in step k.
  for (int i = 0; i < 43; i++)
    D[i * 44] = -0.01;
  kernel(opaque(43), (void *)D);
  show(D, 43 * 43);
}
