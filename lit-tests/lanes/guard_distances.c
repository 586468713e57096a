// The common divisor is of a stride and of a distance that the guard has not needed before. Row 33
// runs the original, since it is one of those that are read, and so does a stride of 0.
// RUN: %forced | %check_trace
// CHECK: remark: ran j in {{[0-9]+}} lanes
// CHECK: kernel: original
// CHECK-COUNT-33: kernel: optimized
// CHECK-COUNT-34: kernel: original
#include "case.h"

KERNEL void kernel(int first, int r, int stride, float *A) {
  for (int i = 33; i >= 0; i--)
    for (int j = 3; j >= first; j--)
      A[i * stride + j] = A[r * stride + j] - A[33 * stride + j];
}

int main(void) {
  float *A = calloc(41 * 20, sizeof *A);
  for (int stride = 20; stride >= 0; stride -= 20) {
    for (int k = 0; k < 41 * 20; k++)
      A[k] = k * 37 % 101;
    kernel(opaque(-12), opaque(40), opaque(stride), A + 12);
    show((double *)A, 41 * 10);
  }
}
