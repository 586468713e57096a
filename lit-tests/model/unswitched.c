// At -O3 LLVM copies this nest for the cases in which an inner loop is empty. One copy is modelled.
// RUN: rm -rf %t.export && %same_output %s --options 'force;only=kernel;export=%t.export' | %check_trace
// RUN: cat %t.export/*.json | grep -c 'S0\[i0, i1, i2\] :\|S1\[i0, i1, i2\] :' | FileCheck %s --check-prefix=COPIES
// COPIES: {{^}}1{{$}}
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int m, int p, const double *A, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      C[i * m + j] *= 0.5;
      for (int k = 0; k < p; k++)
        C[i * m + j] += A[i * p + k];
    }
}

int main(void) {
  double *C = doubles(11 * 13);
  kernel(11, 13, 17, doubles(11 * 17), C);
  show(C, 11 * 13);
}
