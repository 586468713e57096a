// A 32-bit unsigned subscript may end at 2^32 - 1. Where it wraps, the original runs.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that no index computation wraps
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

#include <sys/mman.h>

KERNEL void kernel(int n, int m, int stride, unsigned char *A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      A[(unsigned)i * stride + j] += i + j + 1;
}

int main(void) {
  int lazy = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  unsigned char *A = mmap(0, 1ul << 33, PROT_READ | PROT_WRITE, lazy, -1, 0);
  kernel(4, 19, 1431655759, A); // 3 * 1431655759 + 18 is 2^32 - 1.
  kernel(4, 20, 1431655759, A);
  printf("%d %d %d\n", A[0], A[0xffffffff], A[0x100000000]);
}
