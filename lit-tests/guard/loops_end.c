// A loop that would miss its bound but for wrapping is left to the original.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that every loop reaches its bound
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(short first, short last, double *A) {
  for (short i = first; i != last; i++)
    A[0] = A[0] * 0.5 + i;
}

int main(void) {
  double *A = doubles(1);
  kernel(3, 90, A), show(A, 1);
  kernel(90, 3, A), show(A, 1);
}
