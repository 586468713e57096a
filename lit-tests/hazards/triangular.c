// Has the subscripts of a matrix product, but k stops at i.
// Treating it as a full product gives wrong values in almost every cell.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel;expand=maximal'
// CHECK: kernel{{.*}}: optimized
#include "case.h"

KERNEL void kernel(long n, double C[restrict][n], double A[restrict][n], double B[restrict][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k <= i; k++)
        C[i][j] += A[i][k] * B[k][j];
}

int main(void) {
  long n = opaque(150);
  double *A = doubles(n * n), *B = doubles(n * n), *C = doubles(n * n);
  kernel(n, (void *)C, (void *)A, (void *)B);
  show(C, n * n);
}
