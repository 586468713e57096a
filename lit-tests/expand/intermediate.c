// The program's own intermediate, freed unread, shrinks to a few rows once the nests are fused.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %same_output %s --options only=kernel | %check_trace
// RUN: %same_output %s --options only=kernel --ssa | %check_trace
// MODEL: array across[{{[0-9]+}}][{{.*}}] of 8 bytes{{$}}
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long h, long w, const double *in, double *out) {
  double *across = malloc(h * w * sizeof *across);
  for (long y = 0; y < h; y++)
    for (long x = 1; x < w - 1; x++)
      across[y * w + x] = in[y * w + x - 1] + in[y * w + x + 1];
  for (long y = 1; y < h - 1; y++)
    for (long x = 1; x < w - 1; x++)
      out[y * w + x] = across[(y - 1) * w + x] + across[(y + 1) * w + x];
  free(across);
}

int main(void) {
  double *out = doubles(500 * 700);
  kernel(500, 700, doubles(500 * 700), out);
  show(out, 500 * 700);
}
