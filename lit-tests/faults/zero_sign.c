// Scalar and vector code may choose differently between +0 and -0, so a running fmin is refused
// unless the signs of zeros do not count.
// RUN: %same_output %s -march=native | FileCheck %s
// RUN: %clang -O3 -fno-signed-zeros -Rpass=orthant -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FREE
// CHECK: left as is: a running fmin or fmax may end on either zero
// FREE: remark: {{.*}}vectorized
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) void kernel(int n, const double *A, double *least) {
  for (int j = 0; j < n; j++) {
    double m = A[j];
    for (int i = 0; i < n; i++)
      m = fmin(m, A[i * n + j]);
    least[j] = m;
  }
}
int main(void) {
  volatile int n = 100;
  double *A = malloc(8 * n * n), *least = malloc(8 * n);
  for (int i = 0; i < n * n; i++) {
    int x = rand() % 16;
    A[i] = x == 1 ? -0.0 : x;
  }
  kernel(n, A, least);
  for (int j = 0; j < n; j++)
    putchar(signbit(least[j]) ? '-' : '+');
  putchar('\n');
  free(A), free(least);
}
