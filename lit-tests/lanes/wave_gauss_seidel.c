// Each point uses the new values above it and to its left. Rows that overlap run the original.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// RUN: %lanes_ir | FileCheck %s --check-prefix=IR
// CHECK: remark: ran i in {{[0-9]+}} lanes along a wavefront over j
// CHECK: kernel: optimized
// CHECK: kernel: original
// IR: fdiv <{{[0-9]+}} x double>
#include "case.h"

KERNEL void kernel(long n, long m, long step, double *A) {
  for (long i = 1; i < n; i++)
    for (long j = 1; j < m; j++) {
      double *at = A + i * step + j;
      *at = (at[-step] + at[1 - step] + at[-1] + at[1] + at[step]) / 5;
    }
}

int main(void) {
  double *A = doubles(46 * 100);
  kernel(opaque(45), opaque(99), opaque(100), A), show(A, 46 * 100);
  kernel(opaque(45), opaque(99), opaque(90), A), show(A, 46 * 100);
}
