// Where the rows of a packed tile share one accumulator, a tile over the edge adds each row once.
// RUN: %same_output %s --options 'force;only=kernel;expand=off' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel;expand=off;tile=4' | FileCheck %s
// CHECK: jammed i by {{[0-9]+}}, vectorized k by {{[0-9]+}}, packed
// CHECK-COUNT-3: kernel: optimized
#include "case.h"

KERNEL void kernel(int l, int m, int n, const unsigned *A, const unsigned *D, unsigned *C) {
  for (int i = 0; i < l; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        C[k * n + 1] -= A[k * m + j] * D[i * m + j];
}

int main(void) {
  static unsigned A[70 * 70], D[70 * 70], C[70 * 70];
  for (int i = 0; i < 70 * 70; i++)
    A[i] = i * 2654435761u, D[i] = i * 40503u + 1;
  for (int size = 3; size < 70; size += 32) {
    kernel(opaque(size - 2), opaque(size), opaque(size), A, D, C);
    show((double *)C, 70 * 35);
  }
}
