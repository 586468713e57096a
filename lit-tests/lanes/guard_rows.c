// Each lane writes a row. Rows that share a cell run the original.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes
// CHECK-COUNT-2: kernel: optimized
// CHECK-COUNT-2: kernel: original
#include "case.h"

KERNEL void kernel(long n, long m, long step, double *A) {
  for (long i = 0; i < n; i++) {
    double x = 1;
    for (long j = 0; j < m; j++)
      A[i * step + j] = x = x * 0.5 + A[i * step + j];
  }
}

int main(void) {
  double *A = doubles(45 * 12);
  long steps[] = {12, 11, 10, 0};
  for (int k = 0; k < 4; k++)
    kernel(opaque(45), opaque(11), steps[k], A), show(A, 45 * 12);
}
