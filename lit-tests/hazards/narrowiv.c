// Eight-bit induction variables that wrap, as a loop counter and as a cursor beside the counter.
// Widening them removes the wrap, so revisited columns look independent and trip counts go negative.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_counter+kernel_cursor' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_counter+kernel_cursor' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_counter+kernel_cursor;expand=maximal'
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
void kernel_counter(int n, uint8_t first, uint8_t last, u32 A[][256]) {
  for (uint8_t c = first; c != last; c++)
    for (int i = 0; i < n; i++)
      A[i][c] = A[i][c] * 5u + A[i][(uint8_t)(c - 1)];
}

__attribute__((noinline))
void kernel_cursor(int n, int m, int8_t start, u32 A[][256]) {
  int8_t c = start;
  for (int j = 0; j < m; j++) {
    for (int i = 1; i < n; i++)
      A[i][c + 128] = A[i][c + 128] * 3u + A[i - 1][c + 128];
    c = (int8_t)(c + 1);
  }
}

enum { N = 200 };
static u32 A[N][256];

static void finish(const char *label) {
  mix(A, sizeof A);
  show(label);
  for (int i = 0; i < N; i++)
    fill(A[i], 256);
}

int main(void) {
  for (int i = 0; i < N; i++)
    fill(A[i], 256);
  kernel_counter(hide(N), hide(1), hide(120), A);
  finish("below-sign-bit");
  kernel_counter(hide(N), hide(1), hide(250), A);
  finish("past-sign-bit");
  kernel_counter(hide(N), hide(200), hide(150), A);
  finish("wraps");
  kernel_counter(hide(N), hide(0), hide(255), A);
  finish("neighbour-wraps");
  kernel_counter(hide(N), hide(77), hide(77), A);
  finish("empty");
  kernel_cursor(hide(N), hide(256), hide(-128), A);
  finish("cursor-full-range");
  kernel_cursor(hide(N), hide(257), hide(-128), A);
  finish("cursor-one-too-far");
  kernel_cursor(hide(N), hide(200), hide(100), A);
  finish("cursor-wraps");
  kernel_cursor(hide(N), hide(600), hide(0), A);
  finish("cursor-laps");
  return 0;
}
