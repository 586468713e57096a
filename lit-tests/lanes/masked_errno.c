// The root of a negative number sets errno only in an active lane.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes
// CHECK-COUNT-2: kernel: optimized
#include "case.h"

#include <errno.h>
#include <math.h>

KERNEL void kernel(long n, long m, double least, const double *restrict A, double *restrict B) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      if (A[i] > least)
        B[i] = B[i] * 0.5 + (sqrt(A[i] - 5 + j) > 2);
}

int main(void) {
  double *A = doubles(45), *B = doubles(45);
  for (int least = 5; least >= 4; least--) {
    errno = 0;
    kernel(opaque(45), opaque(3), least, A, B);
    printf("%d\n", errno), show(B, 45);
  }
}
