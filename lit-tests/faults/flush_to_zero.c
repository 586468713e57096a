// Workers that are already running follow the caller into flush-to-zero mode.
// RUN: %same_output %s --options parallel -march=native -l:libgomp.so.1 | FileCheck %s
// RUN: %same_output %s --options parallel -march=native -fopenmp | FileCheck %s
// CHECK: remark: {{.*}}threaded
// CHECK-COUNT-2: kernel: optimized
#include <stdio.h>
#include <stdlib.h>
#include <xmmintrin.h>
__attribute__((noinline)) void kernel(int n, const float *A, float *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * A[k * n + j];
}
int main(void) {
  volatile int n = 1000;
  float *A = calloc(4, n * n), *C = calloc(4, n * n);
  kernel(n, A, C);
  for (int i = 0; i < n * n; i++)
    A[i] = 1e-20f;
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  kernel(n, A, C);
  int nonzero = 0;
  for (int i = 0; i < n * n; i++)
    nonzero += C[i] != 0;
  printf("%d\n", nonzero);
  free(A), free(C);
}
