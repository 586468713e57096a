// Of an unsigned compare only the bound is assumed non-negative; the value may be negative.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: assumed: {{.*}}width >= 0{{.*}}, so that unsigned values stay below the sign bit
// MODEL-NOT: sign bit
// MODEL: S0[i0] : i0 >= shift and 0 <= i0 < shift + width and i0 < n }
// CHECK-COUNT-2: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(int n, int shift, unsigned width, double *A) {
  for (int i = 0; i < n; i++)
    if ((unsigned)(i - shift) < width)
      A[i] += 1;
}

int main(void) {
  double *A = doubles(70);
  kernel(70, 9, 20, A), kernel(70, -9, 20, A);
  kernel(70, 9, -3, A); // This window also holds i = 0 to 5.
  show(A, 70);
}
