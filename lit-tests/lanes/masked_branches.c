// Lanes take different ways through a switch, and some jump out of two loops at once.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// RUN: %lanes_ir | FileCheck %s --check-prefix=IR
// CHECK: remark: ran i in {{[0-9]+}} lanes{{.*}} masked
// CHECK: kernel: optimized
// IR: @llvm.masked.store
#include "case.h"

KERNEL void kernel(long n, long m, const int *restrict kind, double *restrict A) {
  for (long i = 0; i < n; i++) {
    double x = A[i];
    for (long j = 0; j < m; j++)
      for (long k = 0; k < m; k++)
        switch ((kind[i] + k) & 7) {
        case 0: x *= 1.25; break;
        case 3: x -= j; break;
        case 5: if (x > 14) goto next;
        }
    A[i] = x;
  next:;
  }
}

int main(void) {
  int kind[77];
  for (int i = 0; i < 77; i++)
    kind[i] = i * i / 3;
  double *A = doubles(77);
  kernel(opaque(77), opaque(6), kind, A), show(A, 77);
}
