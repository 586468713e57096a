// A periodic subscript is a choice between two affine ones, as long as it wraps at most once.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that periodic subscripts wrap at most once
// CHECK-COUNT-2: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(int n, int m, int shift, const double *in, double *out) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[i * m + j] = in[i * m + (j + shift) % m] - in[(i + n - 1) % n * m + j] / 3;
}

int main(void) {
  double *in = doubles(13 * 29), *out = doubles(13 * 29);
  int shifts[] = {1, 29, 30};
  for (int at = 0; at < 3; at++)
    kernel(opaque(13), opaque(29), opaque(shifts[at]), in, out), show(out, 13 * 29);
}
