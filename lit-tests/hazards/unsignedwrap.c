// 32-bit unsigned counters and subscripts that wrap through 2^32 or cross 2^31.
// Treating them as unbounded or as signed integers changes trip counts and addresses.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_counter+kernel_subscript' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_counter+kernel_subscript' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_counter+kernel_subscript;expand=maximal'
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
void kernel_counter(u32 first, u32 last, u32 n, u32 m, u32 *A) {
  for (u32 j = first; j != last; j++)
    for (u32 i = 0; i < n; i++)
      A[i * m + (j - first)] = A[i * m + (j - first)] * 7u + j;
}

__attribute__((noinline))
void kernel_subscript(u32 n, u32 w, u32 stride, u32 base, u32 *A) {
  for (u32 j = 0; j < w; j++)
    for (u32 i = 0; i < n; i++)
      A[base + i * stride - j] = A[base + i * stride - j] * 13u + i;
}

enum { N = 180, M = 200 };
static u32 A[2 * N * M];

static void finish(const char *label) {
  mix(A, sizeof A);
  show(label);
  fill(A, 2 * N * M);
}

int main(void) {
  fill(A, 2 * N * M);
  kernel_counter(hide(0), hide(M), hide(N), hide(M), A);
  finish("plain");
  kernel_counter(hide(0xffffffa0), hide(M - 0x60), hide(N), hide(M), A);
  finish("through-zero");
  kernel_counter(hide(0x7fffffa0), hide(0x7fffffa0L + M), hide(N), hide(M), A);
  finish("through-sign-bit");
  kernel_counter(hide(0x100000000L - M), hide(0), hide(N), hide(M), A);
  finish("ends-at-zero");
  kernel_subscript(hide(N), hide(M), hide(M), hide(M + 11), A);
  finish("forward");
  kernel_subscript(hide(N), hide(M), hide(0x100000000L - M), hide(N * M), A);
  finish("stride-wraps-backward");
  kernel_subscript(hide(N), hide(M), hide(0x100000000L - 50), hide(N * M), A);
  finish("stride-wraps-and-overlaps");
  kernel_subscript(hide(1), hide(M), hide(0x80000000L), hide(M + 5), A);
  finish("huge-unused-stride");
  return 0;
}
