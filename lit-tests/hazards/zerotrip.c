// Inner bounds and a factor are read through pointers that are null whenever they are not needed.
// Hoisting those invariant loads, or using them in a run-time check, faults on the empty calls.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel;expand=maximal'
// CHECK: kernel{{.*}}: optimized
#include <stdint.h>
#include <stdio.h>

typedef uint32_t u32;
static long hide(long x) {
  volatile long v = x;
  return v;
}
static void *hide_ptr(void *p) {
  void *volatile v = p;
  return v;
}
static uint32_t seed = 1;
static uint32_t next(void) {
  seed = seed * 1664525u + 1013904223u;
  return seed >> 8;
}
static void fill(u32 *p, size_t count) {
  for (size_t i = 0; i < count; i++)
    p[i] = next();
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
void kernel(int m, const int *rows, const int *depth, const u32 *factor, u32 *restrict C,
                   const u32 *restrict A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < *rows; i++)
      for (int k = 0; k < *depth; k++)
        C[i * m + j] += *factor * A[k * m + j];
}

enum { N = 150 };
static u32 A[N * N], C[N * N];

static void run(const char *label, int m, int *rows, int *depth, u32 *factor, int arrays) {
  fill(A, N * N);
  fill(C, N * N);
  kernel(hide(m), hide_ptr(rows), hide_ptr(depth), hide_ptr(factor), hide_ptr(arrays ? C : NULL),
         hide_ptr(arrays ? A : NULL));
  mix(C, sizeof C);
  show(label);
}

int main(void) {
  int full = N, one = 1, zero = 0, negative = -4;
  u32 factor = 77;
  run("full", N, &full, &full, &factor, 1);
  run("single", 1, &one, &one, &factor, 1);
  run("no-columns", 0, NULL, NULL, NULL, 0);
  run("negative-columns", -9, NULL, NULL, NULL, 0);
  run("no-rows", N, &zero, NULL, NULL, 0);
  run("negative-rows", N, &negative, NULL, NULL, 0);
  run("no-depth", N, &full, &zero, NULL, 0);
  run("negative-depth", N, &full, &negative, NULL, 0);
  return 0;
}
