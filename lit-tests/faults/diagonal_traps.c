// Across the diagonal of an edge tile, a row and a lane never meet in the nest. Here their product
// would overflow, and the trap for that is on.
// RUN: %same_output %s --options 'force;only=syrk+syr2k' -march=native | FileCheck %s
// RUN: %same_output %s --options 'force;only=syrk+syr2k' -march=native -mno-avx512f | FileCheck %s
// RUN: %same_output %s --options 'force;only=syrk+syr2k' -march=x86-64 -ffp-contract=off | FileCheck %s
// RUN: %same_output %s --options 'force;only=syrk+syr2k' -march=x86-64 | FileCheck %s
// RUN: %same_output %s --options 'force;only=syrk+syr2k' -march=native -mno-fma -mno-avx512f | FileCheck %s
// RUN: %same_output %s --options 'force;only=syrk+syr2k' -march=native -ffp-contract=off | FileCheck %s
// CHECK-COUNT-2: remark: {{.*}}jammed {{.*}}vectorized
// CHECK-COUNT-3: syrk: optimized
// CHECK-COUNT-3: syr2k: optimized
#define _GNU_SOURCE
#include "case.h"
#include <fenv.h>

KERNEL void syrk(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[j * n + k];
}

KERNEL void syr2k(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[j * n + k] + A[i * n + n + k] * B[j * n - n + k];
}

// Row r of A is large up to `last`, and row r of B after it. So only j > i overflows.
static void run(void (*kernel)(int, const double *, const double *, double *), int last) {
  int n = opaque(131);
  double *A = doubles(n * n + n), *B = doubles(n * n + n) + n, *C = doubles(n * n);
  for (int i = 0; i < n * n; i++)
    *(i / n <= last ? &A[i] : &B[i]) *= 1e200;
  kernel(n, A, B, C);
  show(C, n * n);
}

int main(void) {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  run(syrk, 1), run(syrk, 66), run(syrk, 129);
  run(syr2k, 1), run(syr2k, 66), run(syr2k, 129);
}
