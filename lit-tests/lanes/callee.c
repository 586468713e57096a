// The callee's body runs in lanes, with its argument by value and its local array.
// If the guard fails, the loop with the call runs.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// RUN: %lanes_ir | FileCheck %s --check-prefix=IR
// CHECK: remark: inlined the calls, ran i in {{[0-9]+}} lanes
// CHECK: kernel: optimized
// CHECK: kernel: original
// IR: call {{.*}}@fold(
// IR: fmul <{{4|8}} x double>
#include "case.h"

struct Point { double at[5]; };

static KERNEL double fold(struct Point p, long m) {
  for (long k = 1; k < m; k++)
    p.at[k] = p.at[k] * p.at[k - 1] + 0.5 * p.at[k] * k;
  return p.at[m - 1] * p.at[0];
}

KERNEL void kernel(long n, long m, const struct Point *points, double *A) {
  for (long i = 0; i < n; i++)
    A[i] = fold(points[i], m);
}

int main(void) {
  double *pool = doubles(6 * 45);
  kernel(opaque(45), opaque(5), (struct Point *)pool, pool + 5 * 45), show(pool, 6 * 45);
  kernel(opaque(45), opaque(5), (struct Point *)pool, pool + 5), show(pool, 6 * 45);
}
