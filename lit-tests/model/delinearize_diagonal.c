// `i + i * ld` alone has the stride `ld + 1`; the other access to the array gives it its rows.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: array l[*][ld] of 8 bytes
// MODEL: read { S0[i0, i1] -> l[i0, i0] }
// MODEL: write { S0[i0, i1] -> l[i0, 1 + i1] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int ld, double *l) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      l[j + i * ld] /= l[i + i * ld];
}

int main(void) {
  double *l = doubles(19 * 23);
  kernel(19, 23, l);
  show(l, 19 * 23);
}
