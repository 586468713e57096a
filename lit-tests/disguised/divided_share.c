// A share of a flat range starts and ends anywhere. Only its whole rows run the new loops, and the
// running value and the last counter come through all three parts.
// RUN: %forced | %check_trace
// CHECK-COUNT-4: kernel: optimized
#include "case.h"

KERNEL double kernel(long first, long end, long m, const double *A, const double *B, double *C) {
  double sum = 0;
  long t = first;
  for (; t < end; t++) {
    C[t] += A[t / m] * B[t % m];
    sum += C[t];
  }
  return sum + t;
}

int main(void) {
  double *A = doubles(300), *B = doubles(60) + 20, *C = doubles(330) + 30;
  long calls[][3] = {
      {0, 300, 20}, {7, 300, 20}, {20, 293, 20}, {19, 41, 20},
      // No whole row, short rows, a negative start and a negative size.
      {21, 39, 20}, {0, 300, 7}, {-19, 300, 20}, {0, 19, -20},
  };
  for (int k = 0; k < 8; k++) {
    printf("%a\n", kernel(calls[k][0], calls[k][1], calls[k][2], A, B, C));
    show(C - 30, 330);
  }
}
