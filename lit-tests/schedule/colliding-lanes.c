// A loop whose iterations all add to one cell does not fill the lanes, however short it is.
// RUN: %same_output %s --options 'force;only=kernel;parallel;tile=8' -march=native -fwrapv -fopenmp | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel' --ssa | FileCheck %s
// CHECK-NOT: internal error
// CHECK: kernel: optimized
#include "case.h"

KERNEL uint64_t kernel(int h, int w, int k, int ld, uint64_t *A, uint64_t *B, uint64_t *C) {
  uint64_t sum = 1;
  for (int y = 0; y < h; y++)
    for (int x = y; x < (w < y + 2 ? w : y + 2); x++) {
      sum = 0;
      for (int a = 0; a < k; a++) {
        int row = y + a - k / 2;
        if (row >= 0 && row < h)
          for (int b = 0; b < k; b++) {
            int column = x + b - k / 2;
            if ((unsigned)column < (unsigned)w)
              sum -= A[row * w + column] * B[b * ld + a];
          }
      }
      C[y * w + x] = sum;
    }
  return sum;
}

int main(void) {
  double *C = doubles(20 * 23);
  printf("%lu\n", kernel(opaque(20), opaque(23), opaque(5), opaque(6), (uint64_t *)doubles(20 * 23),
                         (uint64_t *)doubles(30), (uint64_t *)C));
  show(C, 20 * 23);
}
