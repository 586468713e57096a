// A mirrored row makes planes that reach only every other point, which no register tile can hold.
// RUN: %aarch64 --qemu neoverse-n1 -mcpu=neoverse-n1 --options 'force;tile=8;only=kernel' | %check_trace
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int m, int steps, short **A, short **B) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        B[i][j] = 0;
    for (int i = 0; i < n; i++)
      for (int j = i; j < (m < i + 2 ? m : i + 2); j++)
        A[i][j] = (unsigned)(B[n * 2 - 4 - i][j] ^ B[i][2]) * 13;
  }
}

int main(void) {
  short *cells = (short *)doubles(1200), *rows[120];
  for (int i = 0; i < 120; i++)
    rows[i] = cells + 40 * i;
  kernel(opaque(30), opaque(40), opaque(3), rows, rows + 60);
  show((double *)cells, 1200);
}
