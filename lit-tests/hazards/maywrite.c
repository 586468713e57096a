// Stores that happen only when the data says so: they neither kill older values nor may be made unconditional.
// One kernel keeps stale scratch cells; the other is given read-only memory wherever it stores nothing.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_clip+kernel_hold' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_clip+kernel_hold' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_clip+kernel_hold;expand=maximal'
// CHECK: kernel{{.*}}: optimized
#define _DEFAULT_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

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
void kernel_hold(int n, int m, u32 level, u32 *restrict A, u32 *restrict held) {
  for (int j = 0; j < m; j++) {
    for (int i = 0; i < n; i++)
      if (A[i * m + j] >= level)
        held[i] = A[i * m + j];
    for (int i = 0; i < n; i++)
      A[i * m + j] ^= held[n - 1 - i];
  }
}

__attribute__((noinline))
void kernel_clip(int n, int m, u32 level, u32 *A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      if (A[i * m + j] > level)
        A[i * m + j] = level;
}

enum { N = 256, M = 256, BYTES = N * M * sizeof(u32) };
static u32 held[N];

static void hold(const char *label, u32 level, u32 *A) {
  fill(A, N * M);
  fill(held, N);
  kernel_hold(hide(N), hide(M), hide(level), A, held);
  mix(A, BYTES);
  mix(held, sizeof held);
  show(label);
}

int main(void) {
  u32 *A = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (A == MAP_FAILED)
    return 1;
  hold("always-stores", 0, A);
  hold("stores-half", 1u << 23, A);
  hold("stores-rarely", 0xff0000, A);
  hold("never-stores", 0xffffffff, A);
  kernel_clip(hide(N), hide(M), hide(0xc00000), A);
  mix(A, BYTES);
  show("clip-writable");
  if (mprotect(A, BYTES / 2, PROT_READ))
    return 1;
  fill(A + N * M / 2, N * M / 2);
  kernel_clip(hide(N), hide(M), hide(0xc00000), A);
  mix(A, BYTES);
  show("clip-half-read-only");
  if (mprotect(A, BYTES, PROT_READ))
    return 1;
  kernel_clip(hide(N), hide(M), hide(0xc00000), A);
  mix(A, BYTES);
  show("clip-all-read-only");
  return 0;
}
