// Inactive lanes point into an unmapped page, by unit steps, by strides and through a subscript.
// So do the lanes past the end of a partial block.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// RUN: %lanes_ir | FileCheck %s --check-prefix=IR
// CHECK: remark: ran i in {{[0-9]+}} lanes
// CHECK: kernel: optimized
// IR: @llvm.masked.load
#include "case.h"

#include <string.h>
#include <sys/mman.h>

KERNEL void kernel(long n, long m, const long *restrict at, double *restrict A, double *restrict B,
                   const double *restrict C) {
  for (long i = 0; i < n; i++)
    if (at[i] < 13) {
      double x = A[i] + B[3 * i] + C[at[i]];
      for (long j = 0; j < m; j++)
        x = x * 0.5 + j;
      A[i] = x, B[3 * i] = -x;
    }
}

// So many words, with an unmapped page behind them.
static void *at_edge(size_t count) {
  char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + 4096, 4096, PROT_NONE);
  return memcpy(pages + 4096 - 8 * count, doubles(count), 8 * count);
}

int main(void) {
  long *at = at_edge(45);
  for (int i = 0; i < 45; i++)
    at[i] = i;
  double *A = at_edge(13), *B = at_edge(37);
  kernel(opaque(45), opaque(5), at, A, B, at_edge(13));
  show(A, 13), show(B, 37);
}
