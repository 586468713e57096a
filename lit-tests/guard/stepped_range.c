// Under a step of 2 the written range ends with the last pair of rows, so an array may start right
// behind it. One shared row or element, or an odd count that writes one more row, runs the original.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that {{'A' and 'B'|'B' and 'A'}} do not overlap
// CHECK-COUNT-2: kernel: optimized
// CHECK-COUNT-3: kernel: original
#include "case.h"

KERNEL void kernel(int n, int m, double *A, const double *B) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i += 2) {
      A[i * m + j] = B[i * m + j] * 3 + j;
      A[(i + 1) * m + j] = B[i * m + j] - i;
    }
}

int main(void) {
  enum { M = 41, SIZE = 50 * M };
  double *pool = doubles(SIZE);
  int calls[][2] = {{24, 24 * M}, {23, 24 * M}, {24, 23 * M}, {24, 24 * M - 1}, {23, 23 * M}};
  for (int k = 0; k < 5; k++) {
    kernel(calls[k][0], M, pool, pool + calls[k][1]);
    show(pool, SIZE);
  }
}
