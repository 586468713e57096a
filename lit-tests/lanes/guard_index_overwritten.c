// The guard's scan of `at` holds only if the loop does not write there.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

KERNEL void kernel(long n, long m, const long *at, const long *in, long *out) {
  for (long i = 0; i < n; i++) {
    long sum = 0;
    for (long e = 0; e < m; e++)
      sum = sum * 3 + in[at[e] + i];
    out[i] = sum & 15;
  }
}

int main(void) {
  long in[64], pool[64];
  for (int i = 0; i < 64; i++)
    in[i] = i * i, pool[i] = i & 15;
  for (int first = 5; first >= 4; first--)
    kernel(opaque(45), opaque(5), pool, in, pool + first), show((double *)pool, 64);
}
