// log sets errno in two ways. The calls keep their order, so the last failure wins.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: output on errno: S0 -> S0
// CHECK-COUNT-2: kernel: optimized
#include "case.h"

#include <errno.h>
#include <math.h>

KERNEL void kernel(long n, long m, double *A, const double *B) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      A[i * m + j] = log(B[i * m + j]);
}

int main(void) {
  double *A = doubles(23 * 41), *B = doubles(23 * 41);
  for (int round = 0; round < 2; round++) {
    B[20 * 41 + 1] = -round, B[1 * 41 + 30] = round - 1;
    kernel(23, 41, A, B);
    printf("%d\n", *(volatile int *)&errno);
    show(A, 23 * 41);
  }
}
