// n / d stands inside the nest, and only where d != 0. The guard computes it without a trap.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | FileCheck %s
// RUN: %forced --ssa | FileCheck %s
// MODEL: array A[*][16] of 8 bytes
// MODEL: S1[i0, i1] : -n <= i0 < n and 0 <= i1 < n___d }
// CHECK-NOT: kernel: original
// CHECK-COUNT-3: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int d, double *A, double *B) {
  for (int i = -n; i < n; i++) {
    for (int j = 0; j < 8; j++)
      A[(i / 4 + n) * 16 + i % 3 + 2 + j] += i;
    if (d != 0)
      for (int j = 0; j < n / d; j++)
        B[j] += i;
  }
}

int main(void) {
  double *A = doubles(16 * 80), *B = doubles(40);
  for (int d = 3; d >= -1; d--) {
    kernel(opaque(37), opaque(d), A, B);
    show(A, 16 * 80), show(B, 40);
  }
}
