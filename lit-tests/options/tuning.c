// Each tuning option reaches the generated code, and none changes the result.
// DEFINE: %{compile} = %clang -O3 -S %s -o
// RUN: %{compile} %t.default
// RUN: for option in tile=16 l1-bytes=4096 l2-bytes=1024 l3-bytes=65536 max-bytes=0; do \
// RUN:   %{compile} %t.tuned -mllvm -orthant-$option && not cmp -s %t.default %t.tuned && \
// RUN:   %same_output %s --options $option | grep 'kernel: optimized' || exit; \
// RUN: done

// RUN: %same_output %s --options budget=1 | FileCheck %s --implicit-check-not=optimized
// CHECK: left as is: {{.*}}raise the option 'budget'
#include "case.h"

KERNEL void kernel(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}

int main(void) {
  int n = opaque(150);
  double *C = doubles(n * n);
  kernel(n, doubles(n * n), doubles(n * n), C);
  show(C, n * n);
}
