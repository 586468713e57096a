// Each lane gets its own `w`, and the program's ends as the last iteration leaves it.
// The guard refuses a cell that is read before it is written, and copies over the memory cap.
// RUN: %lanes_ir | FileCheck %s --check-prefix=IR
// RUN: %native | %check_trace --check-prefixes=CHECK,ROOM
// RUN: %avx2 | %check_trace --check-prefixes=CHECK,ROOM
// RUN: %same_output %s --options 'force;only=kernel;max-bytes=2000' -march=native \
// RUN:   | %check_trace --check-prefixes=CHECK,CAP
// CHECK: remark: ran i in {{[0-9]+}} lanes{{.*}} widened 'w'
// CHECK-COUNT-2: kernel: optimized
// CHECK: kernel: original
// ROOM: kernel: optimized
// CAP: kernel: original
// IR: call {{.*}}@malloc
// IR: store <{{4|8}} x double>
#include "case.h"

KERNEL void kernel(long n, long m, long from, double *restrict w, double *restrict A) {
  for (long i = 0; i < n; i++) {
    double x = A[i];
    long k = from;
    do
      w[k] = x = x * 0.5 + k;
    while (++k < m);
    for (long k = m - 1; k > 0; k--)
      w[k - 1] = x = x * 0.25 + w[k - 1];
    A[i] = x + w[m];
  }
}

int main(void) {
  double *A = doubles(45), *w = doubles(101);
  long sizes[][3] = {{45, 9, 0}, {32, 9, 0}, {45, 9, 1}, {45, 100, 0}};
  for (int k = 0; k < 4; k++)
    kernel(sizes[k][0], sizes[k][1], sizes[k][2], w, A), show(A, 45), show(w, 101);
}
