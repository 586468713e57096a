// The assumptions are true, but only where they stand: in a branch, and in a loop that may not run.
// Taken as facts about the whole nest, they drop iterations.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel;expand=maximal'
// CHECK: kernel{{.*}}: optimized
#include "case.h"

KERNEL void kernel(int n, int m, int extra, double *A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      if (i >= 100) {
        __builtin_assume(n > 100);
        A[i * m + j] *= 2;
      }
      for (int k = 0; k < extra; k++) {
        __builtin_assume(m % 4 == 0);
        A[i * m + j] += k;
      }
      A[i * m + j] += 1;
    }
}

int main(void) {
  double *A = doubles(200 * 200);
  kernel(opaque(200), opaque(200), opaque(3), A), show(A, 200 * 200);
  kernel(opaque(90), opaque(200), opaque(2), A), show(A, 200 * 200);
  kernel(opaque(200), opaque(199), opaque(0), A), show(A, 200 * 200);
}
