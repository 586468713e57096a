// `&&`, `||`, `&`, `|` and `?:` on affine values shape the domain and the subscript.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: statement {{.*}}S0[i0, i1] : 3 <= i0 < n and 5 <= i1 < n; S0[i0, 1] : {{.*}}; S0[i0, i0] :
// MODEL-NEXT: read {{.*}}-> B[1 + i0] : {{.*}}-> B[i1] : 5 <= i1 < i0
// MODEL-NOT: may_write
// MODEL: write {{.*}} -> A[i0, i1]
// MODEL-NOT: may_write
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, double *A, const double *B) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      if ((i > 2 && j > 4) || (i == j & i < 2 | j == 1))
        A[i * n + j] += B[j < i ? j : i + 1];
}

int main(void) {
  double *A = doubles(23 * 23);
  kernel(23, A, doubles(24));
  show(A, 23 * 23);
}
