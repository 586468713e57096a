// Arrays that alias analysis tells apart need no check.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// MODEL-NOT: overlap
// MODEL: array A[*] of 8 bytes
#include "case.h"

KERNEL void kernel(long n, double *restrict A, const double *B) {
  for (long i = 0; i < n; i++)
    A[i] = B[i];
}
