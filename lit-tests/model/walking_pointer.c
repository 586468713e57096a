// Pointers that walk on across outer loops have a closed form, also if the inner loop is empty.
// A negative length does not move `w` back, and a `y` that starts on the last input overlaps it.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: write { S{{[0-9]+}}[i0, i1] -> y[i0, i1] }
// CHECK-COUNT-2: kernel: optimized
// CHECK: kernel: {{optimized|original}}
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(int inputs, int len, int filters, const double *x, const double *bank,
                   double *y) {
  for (int n = 0; n < inputs; n++, x += len) {
    const double *w = bank;
    for (int f = 0; f < filters; f++) {
      double sum = *w++;
      for (int k = 0; k < len; k++)
        sum += *w++ * x[k];
      *y++ = sum;
    }
  }
}

int main(void) {
  double *x = doubles(400), *bank = doubles(400), *y = doubles(400);
  kernel(7, 11, 13, x, bank, y), show(y, 400);
  kernel(7, 0, 13, x, bank, y), show(y, 400);
  kernel(7, -2, 13, x + 20, bank, y), show(y, 400);
  kernel(7, 11, 13, x, bank, x + 76), show(x, 400);
}
