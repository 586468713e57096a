// Both versions run from the same memory, so updates in place and values that leave come out right.
// RUN: %same_output %s --options 'self-check;force' | FileCheck %s
// RUN: %same_output %s --options 'self-check;force;expand=maximal' --ssa | FileCheck %s
// CHECK: remark: {{.*}}; not self-checked: a subscript of 'bins' depends on data
// CHECK: product: optimized
// CHECK-NEXT: product: original
// CHECK: smooth: optimized
// CHECK-NEXT: smooth: original
// CHECK: histogram: optimized
// CHECK-NOT: histogram: original
#include "case.h"

KERNEL double product(int n, const double *A, const double *B, double *C) {
  double last = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        last = C[i * n + j] += A[i * n + k] * B[k * n + j];
  return last;
}

// Nothing reads `row` afterwards, so the new loops need not leave it as the original does.
KERNEL void smooth(int n, double *A) {
  double row[64];
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      row[j] = A[j * n + i] / 2;
    for (int j = 1; j < n; j++)
      A[j * n + i] += row[j - 1];
  }
}

KERNEL void histogram(int n, const unsigned char *restrict pixels, double *restrict bins) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      bins[pixels[i * n + j]]++;
}

int main(void) {
  double *A = doubles(2500), *C = doubles(2500);
  printf("%a\n", product(opaque(50), A, doubles(2500), C));
  smooth(opaque(50), C);
  histogram(opaque(50), (unsigned char *)A, C);
  show(C, 2500);
}
