// Tiles over an edge share panels with their neighbours. In these triangles a tile needs lanes that
// the one before it did not pack: higher ones in the first, lower ones in the second.
// RUN: %same_output %s --options force | FileCheck %s
// RUN: %same_output %s --options force -march=native | FileCheck %s
// RUN: %clang -O3 -march=haswell -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// CHECK-COUNT-2: vectorized j by {{[0-9]+}}, packed 'B'
// CHECK-COUNT-24: {{widens_up|widens_down}}: optimized

// The lanes that an edge gathers go into a panel.
// IR: [[GATHERED:%[0-9a-z.]+]] = insertelement <4 x double> %{{.*}}, i64 3
// IR: store <4 x double> [[GATHERED]],
#include "case.h"

KERNEL void widens_up(int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < p; k++)
        C[i * n + j] += A[i * p + k] * B[k * n + j];
}

KERNEL void widens_down(int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = n - 1 - i; j < n; j++)
      for (int k = 0; k < p; k++)
        C[i * n + j] += A[i * p + k] * B[k * n + j];
}

int main(void) {
  for (int n = 5; n <= 82; n += 7) {
    int p = 19;
    double *A = doubles(n * p), *B = doubles(p * n), *C = doubles(n * n);
    widens_up(opaque(n), opaque(p), A, B, C);
    widens_down(opaque(n), opaque(p), A, B, C);
    show(C, n * n);
  }
}
