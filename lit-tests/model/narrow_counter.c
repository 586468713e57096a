// An 8-bit cursor and the zext of a trunc wrap exactly, with no assumption.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL-NOT: so that no index computation wraps
// MODEL: read { S0[i0] -> B[o0] : (-3i0 + o0) mod 256 = 0 and 0 <= o0 <= 255 }
// MODEL: write { S0[i0] -> A[o0] : (6 - i0 + o0) mod 256 = 0 and 0 <= o0 <= 255 }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, double *A, const double *B) {
  unsigned char cursor = 250;
  for (long i = 0; i < n; i++, cursor++)
    A[cursor] = A[cursor] * 0.5 + B[(unsigned char)(3 * i)];
}

int main(void) {
  double *A = doubles(256);
  kernel(700, A, doubles(256));
  show(A, 256);
}
