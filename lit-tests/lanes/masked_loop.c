// Each lane leaves the inner loop after its own number of steps. The sizes end in partial blocks.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// RUN: %lanes_ir | FileCheck %s --check-prefix=IR
// CHECK: remark: ran i in {{[0-9]+}} lanes{{.*}} masked steps
// CHECK-COUNT-4: kernel: optimized
// IR: fdiv <{{[0-9]+}} x double>
// IR: @llvm.masked.store
#include "case.h"

KERNEL void kernel(long n, const double *restrict A, double *restrict root) {
  for (long i = 0; i < n; i++) {
    double x = A[i];
    for (int steps = 0; steps < 50 && x * x - A[i] > 1e-9; steps++)
      x = (x + A[i] / x) / 2;
    root[i] = x;
  }
}

int main(void) {
  double *A = doubles(140), *root = doubles(140);
  long sizes[] = {1, 7, 64, 131};
  for (int k = 0; k < 4; k++)
    kernel(opaque(sizes[k]), A, root), show(root, 140);
}
