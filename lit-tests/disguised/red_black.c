// The colour of a row may be a number that goes to and fro, or the low bit of an exclusive or.
// RUN: %forced -DNEXT='c = 1 - c' -DCOLOUR=c | %check_trace
// RUN: %forced -DNEXT='c ^= 1' -DCOLOUR=c --ssa | %check_trace
// RUN: %forced -DNEXT='c += 0' -DCOLOUR='((j ^ c) & 1)' | %check_trace
// CHECK: red_black.c:11:3: {{(remark: )?}}{{reordered|tiled|regenerated}}
// CHECK-COUNT-2: kernel: optimized
#include "case.h"

KERNEL void kernel(int n, int c, double *A) {
  // Each cell reads the four of the other colour around it.
  for (int j = 1; j < n - 1; j++, NEXT)
    for (int i = 1 + COLOUR; i < n - 1; i += 2)
      A[i * n + j] = (A[i * n + j - 1] + A[i * n + j + 1] + A[(i - 1) * n + j] + A[(i + 1) * n + j]) / 4;
}

int main(void) {
  double *A = doubles(41 * 41);
  kernel(opaque(41), opaque(0), A), kernel(opaque(41), opaque(1), A);
  show(A, 41 * 41);
}
