// The host keeps the running element in a register, and simplifies its address for the first column.
// RUN: %forced -march=x86-64-v3 | %check_trace
// CHECK: jammed i by {{[0-9]+}}, vectorized j by {{[0-9]+}}, packed 'A'
// CHECK: kernel: optimized
#include "case.h"
#include <math.h>

KERNEL void kernel(int n, double A[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        A[i][j] -= A[i][k] * A[j][k];
      A[i][j] /= A[j][j];
    }
    for (int k = 0; k < i; k++)
      A[i][i] -= A[i][k] * A[i][k];
    A[i][i] = sqrt(A[i][i]);
  }
}

int main(void) {
  double *A = doubles(101 * 101);
  for (int i = 0; i < 101; i++)
    A[i * 102] += 5000;
  kernel(opaque(101), (void *)A), show(A, 101 * 101);
}
