// A do-while with an unsigned exit test runs n times, and once for n = 0.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: statement [n] -> { S0[i0] : 0 <= i0 < n; S0[0] : n = 0 }
// CHECK-COUNT-3: kernel: optimized
#include "case.h"

KERNEL void kernel(double *A, unsigned long n) {
  unsigned long i = 0;
  do
    A[i] += 2;
  while (++i < n);
}

int main(void) {
  double *A = doubles(50);
  kernel(A, opaque(0)), kernel(A, opaque(1)), kernel(A, opaque(47));
  show(A, 50);
}
