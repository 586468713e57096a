// Each arm of a switch on an affine value has its own domain, fall-through included.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: S0[i0, i0] : 0 <= i0 < n }
// MODEL: S1[i0, i1] : {{.*}}i0 <= i1 <= 1 + i0
// MODEL: S2[i0, i1] : {{.*}}i1 < i0) or {{.*}}2 + i0 <= i1
// MODEL-NOT: may_write
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, double *A) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      switch (j - i) {
      case 0:
        A[i * n + j] *= 3;
      case 1:
        A[i * n + j] += 1;
        break;
      default:
        A[i * n + j] /= 7;
      }
}

int main(void) {
  double *A = doubles(23 * 23);
  kernel(23, A);
  show(A, 23 * 23);
}
