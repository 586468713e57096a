// A column-major copy-and-scale whose source and destination may partly overlap.
// Interchange is legal only when the two ranges are disjoint or coincide exactly.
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
void kernel(int n, int m, u32 *dst, const u32 *src) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      dst[i * m + j] = src[i * m + j] * 3u + (u32)(i ^ j);
}

enum { N = 190, M = 210, SIZE = N * M };
static u32 pool[3 * SIZE];

static void run(const char *label, long shift) {
  fill(pool, 3 * SIZE);
  kernel(hide(N), hide(M), pool + SIZE + hide(shift), pool + SIZE);
  mix(pool, sizeof pool);
  show(label);
}

int main(void) {
  run("adjacent-after", SIZE);
  run("adjacent-before", -SIZE);
  run("identical", 0);
  run("next-element", 1);
  run("previous-element", -1);
  run("down-left", M - 1);
  run("up-right", -(M - 1));
  run("half", SIZE / 2 + 17);
  run("last-element-shared", SIZE - 1);
  run("first-element-shared", -(SIZE - 1));
  return 0;
}
