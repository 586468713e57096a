// An array with a subscript from data is left alone, with the reason. The other is expanded.
// RUN: %model -orthant-expand=maximal | FileCheck %s --check-prefix=MODEL
// RUN: %maximal | %check_trace
// RUN: %maximal --ssa | %check_trace
// MODEL-NOT: array B_expanded
// MODEL: array C_expanded[n][16]
// MODEL-NOT: B_expanded
// RUN: %maximal --ssa | FileCheck %s --check-prefix=REMARK
// REMARK: did not expand 'B': a subscript depends on data
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, const unsigned char *key, double *A, double *B, double *C) {
  for (long i = 0; i < n; i++) {
    for (int j = 0; j < 16; j++)
      C[j] = B[j] = i + j;
    A[i] = B[key[i] % 16] + C[3];
  }
}

int main(void) {
  double *A = doubles(23), *B = doubles(256), *C = doubles(16);
  kernel(23, (unsigned char *)doubles(23), A, B, C);
  show(A, 23), show(B, 16), show(C, 16);
}
