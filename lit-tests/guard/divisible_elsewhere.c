// A stride that is taken as whole elements is so in every subscript. The check must not be waived
// because the one statement that divides it does not run.
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(long n, long m, long from, long bytes, double *A, double *B) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++) {
      B[i * bytes + j] += i;
      if (i + j >= from)
        A[i * bytes / 8 + j] += i;
    }
}

int main(void) {
  double *A = doubles(5 * 42), *B = doubles(5 * 331);
  kernel(5, 41, 9, 328, A, B), kernel(5, 41, 99, 331, A, B);
  show(A, 5 * 42), show(B, 5 * 331);
}
