// Floating-point sums taken in column-major order over values of very different size.
// Interchange, tiling or partial sums reassociate the additions and change the rounded result.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_backward+kernel_diagonals+kernel_total' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_backward+kernel_diagonals+kernel_total' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_backward+kernel_diagonals+kernel_total;expand=maximal'
// CHECK: kernel{{.*}}: optimized
#include <stdint.h>
#include <stdio.h>

static long hide(long x) {
  volatile long v = x;
  return v;
}
static uint32_t seed = 1;
static uint32_t next(void) {
  seed = seed * 1664525u + 1013904223u;
  return seed >> 8;
}
static uint64_t hash = 14695981039346656037ull;
static void mix(const void *p, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    hash = (hash ^ ((const unsigned char *)p)[i]) * 1099511628211ull;
}
static void show(const char *label) {
  printf("%s %016llx\n", label, (unsigned long long)hash);
  fflush(stdout);
  hash = 14695981039346656037ull;
}

__attribute__((noinline))
float kernel_total(int n, int m, const float *A) {
  float sum = 0.0f;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sum += A[i * m + j];
  return sum;
}

__attribute__((noinline))
void kernel_diagonals(int n, int m, float *restrict out, const float *restrict A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[i + j] += A[i * m + j];
}

__attribute__((noinline))
void kernel_backward(int n, int m, float *restrict out, const float *restrict A) {
  for (int j = 0; j < m; j++)
    for (int i = n - 1; i >= 0; i--)
      out[j] += A[i * m + j] * A[i];
}

enum { N = 240, M = 220 };
static float A[N * M], diagonal[N + M], column[M];

static void run(const char *label, float unit, float spike) {
  for (int i = 0; i < N * M; i++) {
    A[i] = (float)((int)(next() % 17) - 8) * unit;
    if (next() % 61 == 0)
      A[i] += i & 1 ? spike : -spike;
  }
  for (int i = 0; i < N + M; i++)
    diagonal[i] = column[i % M] = unit;
  float total = kernel_total(hide(N), hide(M), A);
  kernel_diagonals(hide(N), hide(M), diagonal, A);
  kernel_backward(hide(N), hide(M), column, A);
  mix(&total, sizeof total);
  mix(diagonal, sizeof diagonal);
  mix(column, sizeof column);
  show(label);
}

int main(void) {
  run("exact-integers", 1.0f, 0.0f);
  run("inexact-fractions", 0.1f, 0.0f);
  run("cancelling-spikes", 0.1f, 3.0e9f);
  run("tiny-beside-one", 1.0e-9f, 1.0f);
  return 0;
}
