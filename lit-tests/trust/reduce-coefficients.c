// isl 0.27 on its own fails while it simplifies the sets of this nest.
// RUN: %forced -O2 | FileCheck %s
// RUN: %maximal -O2 | not grep 'internal error'
// CHECK-NOT: internal error
// CHECK: kernel: optimized
#include "case.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

KERNEL void kernel(uint64_t n, uint64_t *A, uint64_t *C, uint64_t *D) {
  for (uint64_t i = n; i > 2; i--) {
    if ((unsigned)(i - 1 - 2) < 16u)
      D[((int)(i - 1) - 5) % 3 + 2] = D[((int)(i - 1) - 5) % 3 + 2] +
          ((D[n - 1 - (i - 1)] & 4 ? D[n - 1 - (i - 1)] : 3) + 1) * 31;
    if ((i - 1 & 3) || i - 1 > 2)
      D[i - 1] = D[i - 1] + MAX(C[1], A[n - 1 - (i - 1)]);
  }
}

int main(void) {
  double *D = doubles(30);
  kernel(opaque(30), (uint64_t *)doubles(30), (uint64_t *)doubles(2), (uint64_t *)D);
  show(D, 30);
}
