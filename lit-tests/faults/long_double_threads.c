// Workers do not take over the x87's rounding mode, so a nest in `long double` stays on its thread.
// RUN: %same_output %s --options 'force;parallel;only=narrow+wide' -fopenmp | FileCheck %s
// CHECK: remark: {{.*}}threaded
// CHECK-NOT: threaded
// CHECK: narrow: optimized
// CHECK: wide: optimized
#include "case.h"
#include <fenv.h>

KERNEL void narrow(int n, double *A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] /= 3;
}

KERNEL void wide(int n, double *A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] = A[i * n + j] / 3.0L + 0.1L;
}

int main(void) {
  double *A = doubles(500 * 500);
  narrow(opaque(500), A); // Starts the workers, in the default mode.
  fesetround(FE_UPWARD);
  wide(opaque(500), A);
  show(A, 500 * 500);
}
