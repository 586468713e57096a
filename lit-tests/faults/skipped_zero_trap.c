// A row of a register tile that its test skips is not computed ahead of the test, where it would
// multiply zero by infinity.
// RUN: %same_output %s -O2 -ffp-contract=off --options 'force;only=kernel' | FileCheck %s
// CHECK: remark: {{.*}}jammed {{.*}}vectorized
// CHECK: kernel: optimized
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) void kernel(long n, long m, float *A, const float *B, const float *C) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) {
      float f = B[i * m + j];
      if (f != 0)
        for (long k = 0; k < (i + 1 < 17 ? i + 1 : 17); k++)
          A[j * 48 + k] += f * 0.75f * C[i * n + k];
    }
}

enum { N = 66, M = 134 };
float A[M * 48], B[N * M], C[N * N];

int main(void) {
  // The rows of C that hold infinities meet only zeros of B.
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < M; j++)
      B[i * M + j] = i % 5 == 3 ? 0 : 1 + j % 3;
    for (int k = 0; k < N; k++)
      C[i * N + k] = i % 5 == 3 ? INFINITY : k;
  }
  feenableexcept(FE_INVALID);
  kernel(N, M, A, B, C);
  for (int j = 0; j < M * 48; j += 7)
    printf("%a\n", A[j]);
}
