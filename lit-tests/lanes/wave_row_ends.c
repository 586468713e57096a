// The serial part looks only at the last value of each row.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes along a wavefront over j, kept
// CHECK: kernel: optimized
#include "case.h"

static int larger(int a, int b) { return a > b ? a : b; }

KERNEL long kernel(long n, long m, const int *p, const int *q, int *restrict row) {
  long best = -1000, where = 0;
  for (long i = 0; i < n; i++) {
    int corner = 0, left = 0;
    for (long j = 0; j < m; j++) {
      int above = row[j];
      row[j] = left = larger(corner + (p[i] == q[j] ? 3 : -2), larger(above, left) - 2);
      corner = above;
    }
    if (left > best)
      best = left, where = i;
  }
  return best * 1000 + where;
}

int main(void) {
  int text[200], row[150] = {0};
  for (int i = 0; i < 200; i++)
    text[i] = i * i / 7 % 4;
  printf("%ld\n", kernel(opaque(131), opaque(150), text, text + 31, row));
}
