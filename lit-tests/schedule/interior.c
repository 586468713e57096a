// Clamped subscripts are plain away from the borders, so the interior is vector code.
// RUN: %forced | FileCheck %s
// RUN: %forced --ssa | FileCheck %s
// RUN: %clang -O3 -march=haswell -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// CHECK: split off the borders
// CHECK: kernel: optimized
// RUN: %forced | FileCheck %s --check-prefix=THIN
// THIN-COUNT-5: kernel: optimized
// IR: define internal {{.*}}@kernel.orthant
// IR-NOT: masked
// IR: load <4 x double>
// IR-NOT: masked
#include "case.h"

KERNEL void kernel(int h, int w, const double *in, double *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = in[y * w + (x > 0 ? x - 1 : 0)] + in[y * w + (x + 1 < w ? x + 1 : w - 1)] / 2 +
                       in[(y > 0 ? y - 1 : 0) * w + x] - in[(y + 1 < h ? y + 1 : h - 1) * w + x];
}

int main(void) {
  int sizes[][2] = {{61, 203}, {1, 1}, {2, 40}, {40, 2}, {3, 3}};
  for (int at = 0; at < 5; at++) {
    int h = sizes[at][0], w = sizes[at][1];
    double *out = doubles(h * w);
    kernel(opaque(h), opaque(w), doubles(h * w), out), show(out, h * w);
  }
}
