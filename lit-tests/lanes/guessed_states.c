// An arg-min skips its serial part in blocks that change nothing. The least value is tried in each
// place, with a tie behind it and a NaN in front.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// RUN: %lanes_ir | FileCheck %s --check-prefix=IR
// CHECK: remark: ran i in {{[0-9]+}} lanes{{.*}} kept {{.*}} in order
// CHECK-COUNT-70: kernel: optimized
// IR: fcmp olt <{{[0-9]+}} x double>
// IR: fcmp olt double
#include "case.h"

KERNEL long kernel(long n, const double *A) {
  double least = 1e30;
  long pick = -1;
  for (long i = 0; i < n; i++)
    if (A[i] / 3 < least)
      least = A[i] / 3, pick = i;
  return pick;
}

int main(void) {
  for (int at = 0; at < 70; at++) {
    double *A = doubles(90);
    A[at / 2] = __builtin_nan(""), A[at] = A[at + 9] = -1;
    printf("%ld\n", kernel(opaque(70), A));
  }
}
