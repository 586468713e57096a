// Inactive lanes would overflow, so the original runs while that traps.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

#include <fenv.h>
int feenableexcept(int);

KERNEL void kernel(long n, double *A) {
  for (long i = 0; i < n; i++) {
    double x = A[i];
    while (x < 1e100)
      x = x * x + 1;
    A[i] = x;
  }
}

int main(void) {
  double *A = doubles(45), *B = doubles(45);
  A[3] = B[3] = 1e99;
  kernel(opaque(45), A), show(A, 45);
  feclearexcept(FE_ALL_EXCEPT), feenableexcept(FE_OVERFLOW);
  kernel(opaque(45), B), show(B, 45);
}
