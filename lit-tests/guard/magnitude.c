// A 64-bit parameter may reach 2^40. Past that, and where a product of parameters would overflow
// 64 bits in the guard itself, the original runs.
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// CHECK-COUNT-2: kernel: optimized
// CHECK-COUNT-3: kernel: original
#include "case.h"

KERNEL void kernel(long from, long n, long m, long ld, double *A) {
  for (long i = from; i < from + n; i++)
    for (long j = 0; j < m; j++)
      if (i + j >= 5)
        A[(i - from) * ld + j] += j;
}

int main(void) {
  double *A = doubles(23 * 41);
  kernel(0, 23, 41, 41, A), kernel(1l << 40, 23, 41, 41, A);
  kernel((1l << 40) + 1, 23, 41, 41, A), kernel(INT64_MAX - 99, 23, 41, 41, A);
  kernel(0, 1, 41, INT64_MIN, A);
  show(A, 23 * 41);
}
