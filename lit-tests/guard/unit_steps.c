// A step and a dilation that scale counters in a test are taken as 1. Other values run the original.
// RUN: %forced | %check_trace
// CHECK: remark: {{.*}}run-time steps are 1
// CHECK: kernel: optimized
// CHECK-COUNT-4: kernel: original
#include "case.h"

KERNEL void kernel(int channels, int h, int w, int taps, int step, int gap, const double *in,
                   const double *weight, double *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      double sum = 0;
      for (int c = 0; c < channels; c++)
        for (int a = 0; a < taps; a++)
          for (int b = 0; b < taps; b++) {
            int row = y * step + a * gap - 1, column = x * step + b * gap - 1;
            if (row >= 0 && row < h && column >= 0 && column < w)
              sum += in[(c * h + row) * w + column] * weight[(c * taps + a) * taps + b];
          }
      out[y * w + x] = sum;
    }
}

int main(void) {
  double *in = doubles(4 * 23 * 41), *weight = doubles(4 * 9), *out = doubles(23 * 41);
  int steps[][2] = {{1, 1}, {2, 1}, {1, 2}, {0, 1}, {1, -1}};
  for (int k = 0; k < 5; k++) {
    kernel(4, 23, 41, 3, steps[k][0], steps[k][1], in, weight, out);
    show(out, 23 * 41);
  }
}
