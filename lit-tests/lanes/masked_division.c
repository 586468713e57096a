// Inactive lanes hold a divisor of 0, and INT_MIN over -1. No lane reaches the division by `zero`.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, int zero, const int *restrict by, int *restrict A) {
  for (long i = 0; i < n; i++) {
    if (by[i] > 0)
      A[i] = A[i] / by[i] + 1000 % by[i];
    if (by[i] > 100)
      A[i] += A[i] / zero;
  }
}

int main(void) {
  int by[70], A[70];
  for (int i = 0; i < 70; i++)
    by[i] = i % 5 - 1, A[i] = by[i] < 0 ? INT32_MIN : 999 * i;
  kernel(opaque(70), opaque(0), by, A);
  for (int i = 0; i < 70; i++)
    printf("%d\n", A[i]);
}
