// A remainder is one subscript, however often it wraps.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL-DAG: array ring[*][64] of 8 bytes
// MODEL-DAG: array A[*] of 8 bytes
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int m, double ring[][64], double *A) {
  for (int i = -n; i < n; i++)
    for (unsigned j = 0; j < m; j++)
      A[i % 16] += ring[(i + n) % 3][j % 64] *= 1.01;
}

int main(void) {
  double *ring = doubles(3 * 64), *A = doubles(32);
  kernel(40, 150, (void *)ring, A + 16);
  show(ring, 3 * 64), show(A, 32);
}
