// Tables of tables of rows, which change places in each step. A row or a plane that occurs twice runs
// the original. Without type rules, a store might change the outer table.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// RUN: %forced -fno-strict-aliasing | FileCheck %s --check-prefix=UNTYPED
// MODEL: array {{.*}}[2][*][*][*] of 8 bytes
// CHECK: remark: {{.*}}written rows overlap nothing
// CHECK: kernel: optimized
// CHECK-COUNT-2: kernel: original
// UNTYPED: a store might change a table of tables
#include "case.h"

enum { D = 5, H = 7, W = 19 };

KERNEL void kernel(int steps, int d, int h, int w, double ***now, double ***next) {
  for (int t = 0; t < steps; t++) {
    for (int x = 0; x < w; x++)
      for (int y = 0; y < h; y++)
        for (int z = 0; z < d; z++)
          next[z][y][x] += now[z][y][x] / 3;
    double ***old = now;
    now = next, next = old;
  }
}

static double ***volume(void) {
  double ***planes = malloc(D * sizeof *planes);
  for (int z = 0; z < D; z++) {
    planes[z] = malloc(H * sizeof **planes);
    for (int y = 0; y < H; y++)
      planes[z][y] = doubles(W + z + y) + z + y;
  }
  return planes;
}

int main(void) {
  for (int shares = 0; shares < 3; shares++) {
    double ***a = volume(), ***b = volume();
    if (shares == 1)
      b[D - 1][H - 1] = a[1][2] - 1;
    if (shares == 2)
      a[3] = a[0];
    kernel(opaque(3), opaque(D), opaque(H), opaque(W), a, b);
    for (int row = 0; row < D * H; row++)
      show(a[row / H][row % H], W), show(b[row / H][row % H], W);
  }
}
