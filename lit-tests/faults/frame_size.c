// The new code keeps within the build's limit on frames, or the nest is refused.
// DEFINE: %{limited} = %same_output %s -march=native -Werror
// RUN: %{limited} -Wframe-larger-than=2048 | FileCheck %s
// RUN: %{limited} -Wframe-larger-than=8192 | FileCheck %s
// RUN: %{limited} -Wframe-larger-than=512 | FileCheck %s --check-prefix=TIGHT
// CHECK: kernel: optimized
// TIGHT: left as is: the limit on frames leaves no room
#include "case.h"

KERNEL void kernel(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}

int main(void) {
  double *A = doubles(201 * 201), *C = doubles(201 * 201);
  kernel(opaque(201), A, A, C);
  show(C, 201 * 201);
}
