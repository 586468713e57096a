// The buffer is the box around a thin domain: (2^16)^4 doubles, which is 0 modulo 2^64 bytes.
// RUN: %model -orthant-expand=maximal | FileCheck %s --check-prefix=MODEL
// RUN: %maximal | %check_trace
// RUN: %maximal --ssa | %check_trace
// MODEL: array B_expanded[{{[^]]*}}][{{[^]]*}}][{{[^]]*}}][{{[^]]*}}] of 8 bytes, expanded
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(int n, int w, double *A, double *B) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < i + w; j++)
      for (int k = i; k < i + w; k++)
        for (int l = i; l < i + w; l++) {
          B[l - i] = j + k;
          A[i] = B[0];
        }
}

int main(void) {
  double *A = doubles(1 << 16), *B = doubles(1);
  kernel(8, 1, A, B), kernel(1 << 16, 1, A, B);
  show(A, 1 << 16), show(B, 1);
}
