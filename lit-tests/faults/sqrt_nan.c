// The square root of a quiet NaN raises nothing, so neither may the test for a negative operand.
// RUN: %forced | FileCheck %s
// RUN: %forced -march=native | FileCheck %s
// CHECK: kernel: optimized
#define _GNU_SOURCE
#include "case.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>

KERNEL void kernel(int n, double *A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] = sqrt(A[i * n + j]);
}

int main(void) {
  double *A = doubles(67 * 67);
  for (int i = 0; i < 67 * 67; i += 5)
    A[i] = NAN;
  feenableexcept(FE_INVALID);
  *(volatile int *)&errno = 0;
  kernel(opaque(67), A);
  printf("%d\n", *(volatile int *)&errno);
  show(A, 67 * 67);
}
