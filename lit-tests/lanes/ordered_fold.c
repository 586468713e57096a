// The divisions run in lanes, and the sum keeps its order. `last` is a result of the lanes.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// RUN: %lanes_ir | FileCheck %s --check-prefix=IR
// CHECK: remark: ran i in {{[0-9]+}} lanes{{.*}} kept {{.*}} in order
// CHECK-COUNT-3: kernel: optimized
// IR: fdiv <{{[0-9]+}} x double>
// IR: fadd double
#include "case.h"

KERNEL double kernel(long n, const double *A) {
  double sum = 0, last = 0;
  for (long i = 0; i < n; i++) {
    last = 1 / (A[i] + 1 / A[i]);
    sum += last;
  }
  return sum / last;
}

int main(void) {
  long sizes[] = {3, 64, 131};
  for (int k = 0; k < 3; k++)
    printf("%a\n", kernel(opaque(sizes[k]), doubles(131)));
}
