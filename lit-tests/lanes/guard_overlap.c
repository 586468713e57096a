// Ranges that only touch are apart. One shared element, at either end, runs the original.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes{{.*}} do not overlap
// CHECK-COUNT-2: kernel: optimized
// CHECK-COUNT-3: kernel: original
#include "case.h"

KERNEL void kernel(long n, double *A, const double *B) {
  for (long i = 0; i < n; i++) {
    double x = B[i];
    while (x < 100)
      x = x * 1.5 + 1;
    A[i] = x / 16;
  }
}

int main(void) {
  double *pool = doubles(3 * 45);
  int shifts[] = {45, -45, 44, -44, 1};
  for (int k = 0; k < 5; k++)
    kernel(opaque(45), pool + 45 + shifts[k], pool + 45), show(pool, 3 * 45);
}
