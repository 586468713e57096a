// Each lane moves four fields at once. The pointers and the factor are loaded again after each store,
// and the guard fails where a store reaches one of them.
// RUN: %native -fno-strict-aliasing | %check_trace
// RUN: %avx2 -fno-strict-aliasing | %check_trace
// RUN: %lanes_ir -fno-strict-aliasing | FileCheck %s --check-prefix=IR
// CHECK: remark: ran i in {{[0-9]+}} lanes, transposed
// CHECK: kernel: optimized
// CHECK: kernel: original
// IR: define {{.*}}@kernel.orthant(
// IR: shufflevector <4 x double>
#include "case.h"

double *from, *to, cells[45 * 5];

KERNEL double kernel(long n) {
  double *first = to, seen = cells[7];
  for (long i = 0; i < n; i++) {
    double a = from[5 * i], b = from[5 * i + 1], c = from[5 * i + 2], d = from[5 * i + 3];
    first[5 * i] = a * seen, first[5 * i + 1] = b / a, first[5 * i + 2] = c - d;
    first[5 * i + 3] = d * b;
    seen = cells[7];
  }
  return seen;
}

int main(void) {
  from = doubles(45 * 5), to = doubles(45 * 5), cells[7] = 3;
  printf("%a\n", kernel(opaque(45))), show(to, 45 * 5);
  to = cells;
  printf("%a\n", kernel(opaque(45))), show(to, 45 * 5);
}
