// A counter that is divided by a size becomes two loops. Inside a nest, the rows have to be whole.
// RUN: %forced | %check_trace
// RUN: %clang -O3 -march=haswell -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// CHECK: remark: {{.*}}jammed
// CHECK: kernel: optimized
// CHECK-COUNT-2: kernel: original
// IR-LABEL: define internal {{.*}}@kernel.orthant(
// IR-NOT: div i32
// IR: !{!"orthant.spare", i32 1}
#include "case.h"

KERNEL void kernel(int pixels, int channels, int share, int fan, const double *in,
                   const double *weight, double *out) {
  for (int p = 0; p < pixels; p++)
    for (int c = 0; c < channels; c++) {
      int group = c / share;
      double sum = 0;
      for (int k = 0; k < fan; k++)
        sum += in[(p * 200 + group) * fan + k] * weight[c * fan + k];
      out[p * channels + c] = sum;
    }
}

int main(void) {
  double *in = doubles(90 * 200 * 50), *weight = doubles(192 * 50), *out = doubles(90 * 192);
  // Whole groups, a group that is cut short, and groups of one.
  int shares[] = {64, 70, 1};
  for (int k = 0; k < 3; k++) {
    kernel(90, 192, shares[k], 50, in, weight, out);
    show(out, 90 * 192);
  }
}
