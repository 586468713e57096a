// An integer array that holds errno sees what a math call sets.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that 'seen' and 'errno' do not overlap
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

#include <errno.h>
#include <math.h>

KERNEL void kernel(long n, double *restrict A, const int *seen) {
  for (long i = 0; i < n; i++)
    A[i] = *seen + (sqrt(5 - A[i]) > 1);
}

int main(void) {
  double *A = doubles(41);
  kernel(41, A, &(int){3}), show(A, 41);
  errno = 0;
  kernel(41, A, &errno), show(A, 41);
}
