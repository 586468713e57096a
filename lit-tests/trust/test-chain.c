// Unrolled, this sum passes through 25 tests in a row; their conditions must not multiply.
// RUN: %forced | FileCheck %s
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int row, int rows, const double *A, const double *W, double *C) {
  for (int x = 0; x < n; x++) {
    double sum = 0;
    for (int i = 0; i < 5; i++)
      if ((unsigned)(row + i - 2) < (unsigned)rows)
        for (int j = 0; j < 5; j++)
          if ((unsigned)(x + j - 2) < (unsigned)n)
            sum += A[(row + i - 2) * n + x + j - 2] * W[i * 5 + j];
    C[x] = sum;
  }
}

int main(void) {
  double *C = doubles(40);
  kernel(opaque(40), opaque(1), opaque(6), doubles(480) + 120, doubles(25), C);
  show(C, 40);
}
