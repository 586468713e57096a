// The boundary test of a padded convolution becomes loop bounds, and the rest vector code.
// RUN: %same_output %s | FileCheck %s
// RUN: %clang -O3 -march=haswell -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// CHECK: vectorized x by
// CHECK: kernel: optimized
// IR-NOT: masked
// IR: call <4 x double> @llvm.fmuladd.v4f64
// IR-NOT: masked
#include "case.h"

KERNEL void kernel(int h, int w, int k, const double *in, const double *taps, double *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int d = 0; d < k; d++)
        if ((unsigned)(x + d - k / 2) < (unsigned)w)
          out[y * w + x] += taps[d] * in[y * w + x + d - k / 2];
}

int main(void) {
  double *out = doubles(31 * 203);
  kernel(opaque(31), opaque(203), opaque(7), doubles(31 * 203), doubles(7), out);
  show(out, 31 * 203);
}
