// A wavefront stencil whose int counters run right up to INT_MAX or start at INT_MIN.
// Rounded tile bounds and skewed counters (t + i) do not fit 32 bits although the source never overflows.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_down+kernel_sweep' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_down+kernel_sweep' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_down+kernel_sweep;expand=maximal'
// CHECK: kernel{{.*}}: optimized
#include <limits.h>
#include <stdint.h>
#include <stdio.h>

typedef uint32_t u32;
static long hide(long x) {
  volatile long v = x;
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
void kernel_sweep(int t0, int t1, int lo, int hi, u32 A[][200]) {
  for (int t = t0; t < t1; t++)
    for (int j = lo + 1; j < hi; j++)
      for (int i = lo + 1; i < hi; i++)
        A[i - lo][j - lo] += 3u * A[i - lo - 1][j - lo] + 5u * A[i - lo][j - lo + 1] + (u32)t;
}

__attribute__((noinline))
void kernel_down(int lo, int hi, u32 A[][200]) {
  for (int j = hi; j > lo; j--)
    for (int i = hi; i >= j; i--)
      A[hi - i][j - lo] = A[hi - i][j - lo] * 7u + ((u32)i ^ (u32)j);
}

static u32 A[200][200];

static void run(const char *label, int t0, int lo) {
  for (int i = 0; i < 200; i++)
    fill(A[i], 200);
  kernel_sweep(hide(t0), hide(t0 + 12), hide(lo), hide(lo + 190), A);
  mix(A, sizeof A);
  kernel_down(hide(lo), hide(lo + 190), A);
  mix(A, sizeof A);
  show(label);
}

int main(void) {
  run("small", 0, 0);
  run("around-zero", -6, -95);
  run("space-at-max", 0, INT_MAX - 190);
  run("space-at-min", 0, INT_MIN);
  run("both-at-max", INT_MAX - 12, INT_MAX - 190);
  run("both-at-min", INT_MIN, INT_MIN);
  run("opposite-ends", INT_MIN, INT_MAX - 190);
  kernel_sweep(hide(INT_MAX), hide(INT_MIN), hide(0), hide(190), A);
  kernel_down(hide(INT_MAX), hide(INT_MIN), A);
  mix(A, sizeof A);
  show("empty-with-widest-gap");
  return 0;
}
