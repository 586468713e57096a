// A producer and its consumer are fused with a shift, and what passes between them becomes three rows.
// RUN: %same_output %s | FileCheck %s
// CHECK: fused loops, contracted 'blurred' to [3][
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int h, int w, const double *in, double *out) {
  double *blurred = malloc(sizeof(double) * h * w);
  for (int y = 0; y < h; y++)
    for (int x = 1; x < w - 1; x++)
      blurred[y * w + x] = in[y * w + x - 1] + in[y * w + x] + in[y * w + x + 1];
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      out[y * w + x] = blurred[(y - 1) * w + x] + blurred[y * w + x] + blurred[(y + 1) * w + x];
  free(blurred);
}

int main(void) {
  double *out = doubles(1501 * 2267);
  kernel(opaque(1501), opaque(2267), doubles(1501 * 2267), out);
  show(out, 1501 * 2267);
}
