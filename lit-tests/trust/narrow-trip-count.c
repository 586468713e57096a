// The outer loop runs n modulo 256 times. As a remainder, isl 0.27 gets that condition wrong.
// RUN: %forced | FileCheck %s
// CHECK-COUNT-3: kernel: optimized
#include "case.h"

KERNEL void kernel(unsigned n, unsigned m, uint8_t first, int64_t left, unsigned top,
                   uint64_t A[][n], uint64_t C[][m]) {
  for (uint8_t i = first; i != (uint8_t)(first + n); i++)
    for (int64_t j = left; j < left + m; j++)
      for (unsigned k = top; k != n; k++)
        C[(uint8_t)(i - first)][j - left] += A[k][first];
}

int main(void) {
  static uint64_t A[300 * 300], C[256 * 20];
  for (int i = 0; i < 300 * 300; i++)
    A[i] = i * 2654435761u;
  for (int n = 3; n < 300; n += 130) {
    kernel(opaque(n), opaque(1 + n % 19), opaque(1), opaque(1), opaque(1), (void *)A, (void *)C);
    show((double *)C, 256 * 20);
  }
}
