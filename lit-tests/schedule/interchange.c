// A walk down the columns becomes one along the rows, marked for the vectorizer.
// RUN: %same_output %s | FileCheck %s
// RUN: %frontend %s | %opt -passes=mem2reg,orthant -S | FileCheck %s --check-prefix=IR
// CHECK: reordered the loops to (i, j)
// CHECK: kernel: optimized
// IR: load double, {{.*}}!dbg {{.*}}!alias.scope {{.*}}!noalias {{.*}}!llvm.access.group
// IR: !"llvm.loop.parallel_accesses"
// IR-NOT: vectorize.enable
#include "case.h"

KERNEL void kernel(int n, int m, double *A, const double *B) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      A[i * m + j] = B[i * m + j] * 3 + j;
}

int main(void) {
  double *A = doubles(101 * 67);
  kernel(opaque(101), opaque(67), A, doubles(101 * 67));
  show(A, 101 * 67);
}
