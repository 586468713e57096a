// Nine statements with different bounds share a loop without tests, in the stretch where all run.
// RUN: %same_output %s --options choose=model | FileCheck %s
// RUN: %clang -O3 -march=haswell -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// CHECK: kernel: optimized
// IR: define internal {{.*}}@kernel.orthant
// IR-COUNT-9: call <4 x double> @llvm.fmuladd.v4f64
#include "case.h"

KERNEL void kernel(int layers, int h, int w, const double *in, const double *taps, double *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      double sum = 0;
      for (int c = 0; c < layers; c++)
        for (int a = -1; a <= 1; a++)
          for (int b = -1; b <= 1; b++)
            if (y + a >= 0 && y + a < h && x + b >= 0 && x + b < w)
              sum += in[(c * h + y + a) * w + x + b] * taps[c * 9 + a * 3 + b + 4];
      out[y * w + x] = sum;
    }
}

int main(void) {
  double *out = doubles(61 * 277);
  kernel(opaque(5), opaque(61), opaque(277), doubles(5 * 61 * 277), doubles(45), out);
  show(out, 61 * 277);
}
