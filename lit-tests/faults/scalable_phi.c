// A loop that carries scalable vectors stays as it is.
// DEFINE: %{target} = --target=aarch64-linux-gnu -march=armv9-a -ffreestanding
// RUN: clang -O3 -S %{target} %s -o %t.plain -Rpass-missed=orthant
// RUN: %clang -O3 -S %{target} %s -o %t.ours -Rpass-missed=orthant 2>&1 | FileCheck %s
// RUN: diff %t.plain %t.ours
// CHECK: left as is: a value has no fixed size
#include <arm_sve.h>
svfloat32_t kernel(int n, float *restrict A, float *restrict B, svfloat32_t a, svfloat32_t b) {
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < n; i++)
      B[i * n + j] = A[i * n + j] * 2;
    svfloat32_t t = a;
    a = b;
    b = t;
  }
  return a;
}
