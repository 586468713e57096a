// The guard divides although the nest may not: neither 0 nor INT_MIN / -1 may trap there.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: S1[i0, i1] : {{.*}}i1 < n___d
// CHECK-COUNT-3: kernel: optimized
#include "case.h"

KERNEL void kernel(int rows, int from, int n, int d, double *A) {
  for (int i = 0; i < rows; i++) {
    A[i] += 1;
    if (i >= from)
      for (int j = 0; j < n / d; j++)
        A[j] *= 1.5;
  }
}

int main(void) {
  double *A = doubles(40);
  kernel(20, 5, 70, 2, A), kernel(20, 20, 70, 0, A), kernel(20, 20, INT32_MIN, -1, A);
  show(A, 40);
}
