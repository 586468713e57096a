// The spare lanes of an edge tile raise no floating-point exception, whatever the stack holds.
// RUN: %same_output %s -march=native | FileCheck %s
// RUN: %same_output %s -O2 | FileCheck %s
// CHECK: remark: {{.*}}vectorized
// CHECK: kernel: optimized
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) void kernel(int n, const float *A, const float *B, float *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}
/* Any earlier call that leaves arbitrary bytes on the stack, such as a read buffer. */
__attribute__((noinline)) unsigned earlier(unsigned s) {
  volatile unsigned buffer[4096];
  for (int i = 0; i < 4096; i++)
    buffer[i] = s = s * 1664525 + 1013904223;
  return buffer[17];
}
int main(void) {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  double sum = 0;
  for (int n = 65; n < 128; n++) {
    float *A = malloc(4 * n * n), *B = malloc(4 * n * n), *C = calloc(4, n * n);
    for (int i = 0; i < n * n; i++)
      A[i] = i % 7, B[i] = i % 5;
    earlier(n);
    kernel(n, A, B, C);
    sum += C[n * n - 1];
    free(A), free(B), free(C);
  }
  printf("%g\n", sum);
}
