// A function that must not block gets new loops without the heap. The sanitizer would stop at a malloc,
// and at the trace's `write`.
// REQUIRES: llvm-20+
// RUN: %same_output %s --options 'only=kernel;trace=off;profile' -fsanitize=realtime -std=c23 | FileCheck %s
// RUN: %clang -O3 -fsanitize=realtime -std=c23 -mllvm -orthant-only=kernel -S -emit-llvm %s -o - | \
// RUN:   llvm-extract --recursive --func=kernel -S | FileCheck %s --check-prefix=IR --implicit-check-not=@malloc
// CHECK: optimized 1 in
// IR: call {{.*}}@kernel.orthant
#include "case.h"

KERNEL void kernel(int n, const double *A, const double *B, double *C) [[clang::nonblocking]] {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}

int main(void) {
  double *A = doubles(200 * 200), *C = doubles(200 * 200);
  kernel(opaque(200), A, A, C);
  show(C, 200 * 200);
}
