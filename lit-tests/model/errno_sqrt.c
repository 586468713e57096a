// sqrt does not order the iterations, and errno changes only if an operand was negative.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL-NOT: errno
// MODEL: write { S0[i0, i1] -> A[i1, i0] }
// CHECK-COUNT-2: kernel: optimized
#include "case.h"

#include <errno.h>
#include <math.h>

KERNEL void kernel(long n, long m, double *A) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      A[i * m + j] = sqrt(A[i * m + j]);
}

int main(void) {
  double *A = doubles(23 * 41);
  for (int round = 0; round < 2; round++) {
    *(volatile int *)&errno = EINTR;
    kernel(23, 41, A);
    printf("%d\n", *(volatile int *)&errno);
    show(A, 23 * 41);
    A[100] = -1;
  }
}
