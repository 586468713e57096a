// The bounds and a subscript are loaded, and the guard scans `other` for the range that is read.
// One subscript that reaches into `out` runs the original.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// RUN: %lanes_ir | FileCheck %s --check-prefix=IR
// CHECK: remark: ran {{[fv]}} in {{[0-9]+}} lanes
// CHECK: kernel: optimized
// CHECK: kernel: original
// IR: @llvm.fmuladd.v{{[0-9]+}}f64
#include "case.h"

KERNEL void kernel(long width, const int *start, const int *other, const double *in, double *out) {
  for (long f = 0; f < width; f++) {
    double sum = 0;
    for (int e = start[0]; e < start[1]; e++)
      sum = sum * 0.5 + in[other[e] + f];
    out[f] = sum;
  }
}

int main(void) {
  int start[] = {1, 5}, other[] = {999, 55, 0, 17, 3, 999};
  double *pool = doubles(145);
  kernel(opaque(45), start, other, pool, pool + 100), show(pool, 145);
  other[4] = 99;
  kernel(opaque(45), start, other, pool, pool + 100), show(pool, 145);
}
