// An alignment score: a row updated in place, neighbours in scalars, a table, and a maximum over all.
// With too few columns for the front, the original runs.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// RUN: %lanes_ir | FileCheck %s --check-prefix=IR
// CHECK: remark: ran i in {{[0-9]+}} lanes along a wavefront over j
// CHECK-COUNT-2: kernel: optimized
// CHECK: kernel: original
// IR: @llvm.smax.v{{[0-9]+}}i32
#include "case.h"

static int larger(int a, int b) { return a > b ? a : b; }

KERNEL int kernel(long n, long m, const int *p, const int *q, const int *table, int *restrict row) {
  int best = 0;
  for (long i = 0; i < n; i++) {
    int corner = row[0], left = row[0] = -i;
    for (long j = 1; j < m; j++) {
      int above = row[j];
      row[j] = left = larger(corner + table[p[i] * 4 + q[j]], larger(above, left) - 2);
      corner = above, best = larger(best, left);
    }
  }
  return best;
}

int main(void) {
  int text[200], table[16], sizes[][2] = {{131, 150}, {3, 150}, {131, 2}};
  for (int i = 0; i < 200; i++)
    text[i] = i * i / 7 % 4, table[i % 16] = i % 16 % 5 ? -1 : 3;
  for (int k = 0; k < 3; k++) {
    int row[150] = {0};
    printf("%d\n", kernel(sizes[k][0], sizes[k][1], text, text + 31, table, row));
    show((double *)row, 75);
  }
}
