// Rows that start where the data says are no wavefront: one may overtake another by any distance.
// RUN: %native | FileCheck %s
// CHECK-NOT: wavefront
// CHECK: remark
// CHECK-NOT: wavefront
#include "case.h"

KERNEL void kernel(long n, long m, const unsigned char *restrict start, double *restrict row) {
  for (long i = 0; i < n; i++)
    for (long j = 1; j < m; j++)
      row[start[i] + j] = row[start[i] + j] * 0.5 + row[start[i] + j - 1] * 0.25;
}

int main(void) {
  unsigned char start[40];
  for (int i = 0; i < 40; i++)
    start[i] = i * i % 23;
  double *row = doubles(200);
  kernel(opaque(40), opaque(150), start, row), show(row, 200);
}
