// The lanes' cells lie apart if the loop is no longer than the common divisor of two strides. The
// guard divides by those only once it knows them to be positive.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes
// CHECK-COUNT-2: kernel: optimized
// CHECK-COUNT-4: kernel: original
#include "case.h"

KERNEL void kernel(long n, long m, long s, long t, double *A) {
  for (long i = 0; i < n; i++) {
    double x = 1;
    for (long j = 0; j < m; j++)
      A[i + j * s] = x = x * 0.5 + A[i + j * t];
  }
}

int main(void) {
  double *A = doubles(1000);
  long strides[][2] = {{40, 60}, {60, 20}, {40, 50}, {40, 0}, {0, 40}, {0, 0}};
  for (int k = 0; k < 6; k++)
    kernel(opaque(19), opaque(7), strides[k][0], strides[k][1], A), show(A, 1000);
}
