// Both arms of a branch become statements. What the first one writes must not make the second run too.
// RUN: %same_output %s --options force --ssa | FileCheck %s
// RUN: %same_output %s --options force | FileCheck %s
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, double *A, double *B, double *C) {
  for (int i = 0; i < n; i++) {
    if (A[i] < 8)
      A[i] += 100;
    else
      B[i] = -1;
    double x = C[i];
    C[i] = 0;
    if (x > 8) {
      A[i] = x;
      B[i] += 3;
    }
  }
}

int main(void) {
  double *A = doubles(99), *B = doubles(99);
  kernel(opaque(99), A, B, doubles(120) + 7);
  show(A, 99), show(B, 99);
}
