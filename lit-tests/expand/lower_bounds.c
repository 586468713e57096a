// The buffer starts where the loops do, at negative counters too.
// RUN: %model -orthant-expand=maximal | FileCheck %s --check-prefix=MODEL
// RUN: %maximal | %check_trace
// RUN: %maximal --ssa | %check_trace
// MODEL: array B_expanded[{{.*}}hi - lo{{.*}}] of 8 bytes, expanded
// CHECK-COUNT-2: kernel: optimized
#include "case.h"

KERNEL void kernel(long lo, long hi, double *A, double *B) {
  for (long i = lo; i < hi; i++) {
    for (long j = lo; j <= i; j++)
      B[j] = A[j] * i;
    A[i] += B[i] - B[lo];
  }
}

int main(void) {
  double *A = doubles(60), *B = doubles(60);
  kernel(-20, 9, A + 25, B + 25), kernel(11, 30, A + 25, B + 25);
  show(A, 60), show(B, 60);
}
