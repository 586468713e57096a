// The guard shows that no iteration takes the path with the call. If the last one does, the original runs.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(long n, long m, const double *restrict A, double *restrict B) {
  for (long i = 0; i < n; i++) {
    double x = A[i];
    if (x < 0)
      printf("negative at %ld\n", i);
    for (long j = 0; j < m; j++)
      x = x * 0.5 + j;
    B[i] = x;
  }
}

int main(void) {
  double *A = doubles(45), *B = doubles(45);
  kernel(opaque(45), opaque(5), A, B), show(B, 45);
  A[44] = -1;
  kernel(opaque(45), opaque(5), A, B), show(B, 45);
}
