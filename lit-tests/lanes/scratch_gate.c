// Only some iterations use `w`. It ends as the last of those leaves it, or untouched if there is none.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes{{.*}} widened 'w'
// CHECK-COUNT-3: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, long m, double least, double *restrict w, double *restrict A) {
  for (long i = 0; i < n; i++)
    if (A[i] > least) {
      double x = A[i];
      for (long k = 0; k < m; k++)
        w[k] = x = x * 0.5 + k;
      for (long k = m - 1; k >= 0; k--)
        x = x * 0.25 + w[k];
      A[i] = x;
    }
}

int main(void) {
  double limits[] = {9, 15, 100};
  for (int k = 0; k < 3; k++) {
    double *A = doubles(45), *w = doubles(9);
    kernel(opaque(45), opaque(9), limits[k], w, A), show(A, 45), show(w, 9);
  }
}
