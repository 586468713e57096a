// A load that LLVM hands on through both loops is a read again, and does not block the interchange.
// RUN: %forced | %check_trace
// CHECK: remark: {{.*}}reordered the loops to (y, x)
// CHECK: kernel: optimized
#include "case.h"

enum { H = 50, W = 70 };
int label[H][W], grown[H][W];

KERNEL void kernel(int h, int w) {
  for (int x = 1; x + 1 < w; x++)
    for (int y = 1; y + 1 < h; y++) {
      int most = 0;
      for (int dx = -1; dx <= 1; dx++)
        for (int dy = -1; dy <= 1; dy++)
          most = label[y + dy][x + dx] > most ? label[y + dy][x + dx] : most;
      grown[y][x] = most;
    }
}

int main(void) {
  for (int k = 0; k < H * W; k++)
    label[k / W][k % W] = k * 7919 % 1009;
  kernel(opaque(H), opaque(W));
  show((double *)grown, H * W / 2);
}
