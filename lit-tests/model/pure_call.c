// A call to a const function is part of a statement, and is made only where the source makes it.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: may_write { S0[i0, i1] -> A[i1, i0] }
// CHECK: kernel: optimized
#include "case.h"

__attribute__((const, noinline)) int share(int parts) { return 1000 / parts; }

KERNEL void kernel(long n, long m, double *A) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++) {
      int parts = A[i * m + j] - 3;
      if (parts)
        A[i * m + j] = share(parts);
    }
}

int main(void) {
  double *A = doubles(23 * 41);
  kernel(23, 41, A);
  show(A, 23 * 41);
}
