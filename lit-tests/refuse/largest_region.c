// The call stops the outer loop only. The whole nest beside it is taken, once for each step.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: left as is: the call to 'printf' may write memory
// MODEL: write {{.*}}{ S0[i0, i1] -> A[-t + i1, i0] }
// CHECK-COUNT-3: kernel: optimized
#include "case.h"

KERNEL void kernel(int steps, long n, double *A) {
  for (int t = 0; t < steps; t++) {
    for (long j = 0; j < n; j++)
      for (long i = t; i < n + t; i++)
        A[(i - t) * n + j] += i;
    printf("%a\n", A[t]);
  }
}

int main(void) {
  double *A = doubles(23 * 23);
  kernel(3, 23, A);
  show(A, 23 * 23);
}
