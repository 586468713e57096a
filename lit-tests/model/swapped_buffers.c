// Two pointers that change places in every step are one array with a subscript for the parity.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: array {{a_b|b_a}}[2]
// CHECK-COUNT-2: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(long steps, long n, double *a, double *b) {
  for (long t = 0; t < steps; t++) {
    for (long i = 1; i < n - 1; i++)
      b[i] = (a[i - 1] + a[i + 1]) * 0.4;
    double *old = a;
    a = b, b = old;
  }
}

int main(void) {
  double *a = doubles(90), *b = doubles(90);
  kernel(7, 90, a, b), kernel(4, 90, a, b), kernel(4, 80, a, a + 1);
  show(a, 90), show(b, 90);
}
