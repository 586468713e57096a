// Each outer iteration rewrites only a window of the scratch column but reads all of it.
// Cells outside the window keep the caller's values or those left by an earlier iteration.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_shrinking+kernel_window' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_shrinking+kernel_window' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_shrinking+kernel_window;expand=maximal'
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
void kernel_window(int n, int m, int lo, int hi, u32 *restrict A, u32 *restrict tmp) {
  for (int j = 0; j < m; j++) {
    for (int i = lo; i < hi; i++)
      tmp[i] = A[i * m + j] * 3u + 1u;
    for (int i = 0; i < n; i++)
      A[i * m + j] += tmp[n - 1 - i];
  }
}

__attribute__((noinline))
void kernel_shrinking(int n, int m, int reach, u32 *restrict A, u32 *restrict tmp) {
  for (int j = 0; j < m; j++) {
    for (int i = 0; i < n && i < reach - j; i++)
      tmp[i] = A[i * m + j] ^ (u32)j;
    for (int i = 0; i < n; i++)
      A[i * m + j] = A[i * m + j] * 5u + tmp[n - 1 - i];
  }
}

enum { N = 200, M = 180 };
static u32 A[N * M], tmp[N];

static void finish(const char *label) {
  mix(A, sizeof A);
  mix(tmp, sizeof tmp);
  show(label);
  fill(tmp, N);
}

int main(void) {
  fill(A, N * M);
  fill(tmp, N);
  kernel_window(hide(N), hide(M), hide(0), hide(N), A, tmp);
  finish("fully-written");
  kernel_window(hide(N), hide(M), hide(0), hide(N - 1), A, tmp);
  finish("last-cell-old");
  kernel_window(hide(N), hide(M), hide(1), hide(N), A, tmp);
  finish("first-cell-old");
  kernel_window(hide(N), hide(M), hide(50), hide(50), A, tmp);
  finish("never-written");
  kernel_shrinking(hide(N), hide(M), hide(N + M - 1), A, tmp);
  finish("always-covered");
  kernel_shrinking(hide(N), hide(M), hide(N + M - 2), A, tmp);
  finish("one-stale-cell");
  kernel_shrinking(hide(N), hide(M), hide(N), A, tmp);
  finish("stale-triangle");
  kernel_shrinking(hide(N), hide(M), hide(40), A, tmp);
  finish("mostly-stale");
  return 0;
}
