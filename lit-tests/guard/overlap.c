// Ranges that only touch are apart. One shared element, at either end, runs the original.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that {{'A' and 'B'|'B' and 'A'}} do not overlap
// CHECK-COUNT-2: kernel: optimized
// CHECK-COUNT-3: kernel: original
#include "case.h"

KERNEL void kernel(int n, int m, double *A, const double *B) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      A[i * m + j] = B[i * m + j] * 3 + j;
}

int main(void) {
  enum { SIZE = 23 * 41 };
  double *pool = doubles(3 * SIZE);
  int shifts[] = {SIZE, -SIZE, SIZE - 1, 1 - SIZE, 40};
  for (int k = 0; k < 5; k++)
    kernel(23, 41, pool + SIZE + shifts[k], pool + SIZE);
  show(pool, 3 * SIZE);
}
