// A[i*m+j] looks two-dimensional, but j may leave [0,m) and m may be zero or negative.
// Rows then share elements, so dependences computed on recovered subscripts are incomplete.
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
void kernel(int n, int lo, int hi, int m, u32 *A) {
  for (int j = lo; j < hi; j++)
    for (int i = 0; i < n; i++)
      A[i * m + j] = A[i * m + j] * 31u + (u32)(i + 7 * j);
}

enum { N = 170, HALF = 40000 };
static u32 pool[2 * HALF];

static void run(const char *label, int lo, int hi, int m) {
  fill(pool, 2 * HALF);
  kernel(hide(N), hide(lo), hide(hi), hide(m), pool + HALF);
  mix(pool, sizeof pool);
  show(label);
}

int main(void) {
  run("exact", 0, 200, 200);
  run("padded", 3, 190, 211);
  run("one-past-row", 0, 201, 200);
  run("one-before-row", -1, 200, 200);
  run("two-rows-wide", 0, 300, 150);
  run("shifted-window", -60, 140, 200);
  run("stride-one", 0, 200, 1);
  run("stride-zero", 0, 200, 0);
  run("negative-stride", 0, 200, -200);
  run("negative-short-stride", 0, 200, -77);
  return 0;
}
