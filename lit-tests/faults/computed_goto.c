// The addresses of labels, in a table and in the code, lead into the function with the new loops.
// RUN: %same_output %s | FileCheck %s
// RUN: %forced --ssa | FileCheck %s
// CHECK-COUNT-2: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, double *A, const char *program) {
  static void *const labels[] = {&&stop, &&sweep, &&bump};
  void *volatile after_bump = &&next;
next:
  goto *labels[*program++ - '0'];
sweep:
  puts("sweep");
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] = A[i * n + j] / 2 + j;
  goto *labels[*program++ - '0'];
bump:
  A[0]++;
  goto *after_bump;
stop:;
}

int main(void) {
  double *A = doubles(300 * 300);
  const char *volatile program = "212210";
  kernel(opaque(300), A, program);
  show(A, 300 * 300);
}
