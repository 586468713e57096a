// Products of narrow integers are summed a word at a time, from any step to any other.
// RUN: %forced -march=native | %check_trace
// RUN: %forced | %check_trace
// DEFINE: %{ir} = ORTHANT_OPTIONS='force;only=kernel' %clang -O3 -S -emit-llvm -o - %s
// RUN: %{ir} -march=x86-64-v3 | FileCheck %s --check-prefix=PAIRS
// RUN: %{ir} -march=icelake-server | FileCheck %s --check-prefix=QUADS
// CHECK-COUNT-4: kernel: optimized
// PAIRS: @llvm.x86.avx2.pmadd.wd
// QUADS: @llvm.x86.avx512.vpdpbusd.512
#include "case.h"

KERNEL void kernel(int n, int from, int p, const uint8_t *A, const int8_t *B, int *restrict C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = from; k < p; k++)
        C[i * n + j] += A[i * p + k] * B[k * n + j];
}

int main(void) {
  static uint8_t data[70 * 603];
  static int C[70 * 70];
  for (int i = 0; i < 70 * 603; i++)
    data[i] = i * i / 5;
  for (int from = 0; from < 4; from++)
    kernel(opaque(70), from, 603 - from, data, (int8_t *)data, C), show((double *)C, 70 * 35);
}
