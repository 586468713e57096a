// A memmove within one array runs from its end if it seems to move up. The guard checks that.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that a memmove goes in the expected direction
// CHECK-COUNT-3: kernel: optimized
// CHECK: kernel: original
#include "case.h"
#include <string.h>

KERNEL void kernel(long n, long m, long by, double (*A)[100]) {
  for (long i = 0; i < n; i++) {
    memmove(&A[i][30 + by], &A[i][30], m * sizeof(double));
    memmove(&A[i][9], &A[i][10], m * sizeof(double));
    A[i][31] += i;
  }
}

int main(void) {
  double *A = doubles(23 * 100);
  // Up, nowhere, down without overlap, and down with it.
  long shifts[] = {3, 0, -20, -3};
  for (int k = 0; k < 4; k++) {
    kernel(opaque(23), opaque(20), shifts[k], (void *)A);
    show(A, 23 * 100);
  }
}
