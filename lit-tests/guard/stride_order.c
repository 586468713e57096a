// Strides of one degree may nest in either order, also below a larger one. Rows that run into each
// other in both orders run the original.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that subscripts of 'A' stay in their rows
// CHECK-COUNT-2: kernel: optimized
// CHECK-COUNT-3: kernel: original
#include "case.h"

KERNEL void kernel(long planes, long n, long m, long width, long p, long q, long a, long b,
                   double *A) {
  for (long k = 0; k < width; k++)
    for (long s = 0; s < planes; s++)
      for (long i = 0; i < n; i++)
        for (long j = 0; j < m; j++)
          A[s * a * b + i * p + j * q + k] = A[s * a * b + i * p + j * q + k] * 0.5 + i - j + k;
}

int main(void) {
  double *A = doubles(1000);
  long calls[][3] = {{35, 7, 15}, {7, 21, 15}, {34, 7, 15}, {7, 7, 15}, {7, 21, 14}};
  for (int k = 0; k < 5; k++) {
    kernel(2, 3, 5, 7, calls[k][0], calls[k][1], 7, calls[k][2], A);
    show(A, 1000);
  }
}
