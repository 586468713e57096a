// Scalars and both loop counters are read after a triangular nest that may run partly or not at all.
// They must hold the values of the last iteration in source order, or their initial values.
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
void kernel(int n, int m, int mark, u32 *restrict A, u32 *restrict result) {
  int i = -7, j = -9;
  u32 last = 111, marked = 222, previous = 333;
  for (j = 0; j < m; j++)
    for (i = j; i < n; i++) {
      previous = last;
      last = A[i * m + j] * 3u + (u32)j;
      A[i * m + j] = last;
      if (i + j == mark)
        marked = last;
    }
  result[0] = (u32)i;
  result[1] = (u32)j;
  result[2] = last;
  result[3] = marked;
  result[4] = previous;
}

enum { N = 230 };
static u32 A[N * N];

static void run(const char *label, int n, int m, int mark) {
  u32 result[5];
  fill(A, N * N);
  kernel(hide(n), hide(m), hide(mark), A, result);
  mix(A, sizeof A);
  mix(result, sizeof result);
  show(label);
}

int main(void) {
  run("square", N, N, 200);
  run("tall", N, 160, 301);
  run("trailing-columns-empty", 160, N, 100);
  run("never-marked", N, N, -1);
  run("one-iteration", 1, 1, 0);
  run("no-rows", 0, N, 0);
  run("no-columns", N, 0, 0);
  run("negative", -3, -5, 0);
  return 0;
}
