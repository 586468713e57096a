// A convolution over channels, with 16-bit steps in a structure, gets a register tile along its last sum.
// RUN: %same_output %s --options only=kernel | %check_trace
// CHECK: remark: {{.*}}jammed {{.*}}vectorized {{.*}}run-time steps are 1
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

typedef struct {
  short step, margin;
} Window;

KERNEL void kernel(const Window *window, int side, int taps, int ins, int outs, const double *image,
                   const double *filter, double *result) {
  int step = window->step, margin = window->margin;
  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x++)
      for (int o = 0; o < outs; o++) {
        double sum = 0;
        for (int a = 0; a < taps; a++)
          for (int b = 0; b < taps; b++) {
            int row = y * step + a - margin, column = x * step + b - margin;
            if (row >= 0 && row < side && column >= 0 && column < side)
              for (int c = 0; c < ins; c++)
                sum += image[(row * side + column) * ins + c] * filter[((o * taps + a) * taps + b) * ins + c];
          }
        result[(y * side + x) * outs + o] = sum;
      }
}

int main(void) {
  double *image = doubles(33 * 33 * 40), *filter = doubles(35 * 9 * 40), *result = doubles(33 * 33 * 35);
  for (short step = 1; step <= 2; step++) {
    kernel(&(Window){step, 1}, opaque(33), opaque(3), opaque(40), opaque(35), image, filter, result);
    show(result, 33 * 33 * 35);
  }
}
