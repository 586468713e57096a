// Volatile accesses through two mappings of the same memory, so their addresses never overlap.
// An address-range check passes, yet reordering, merging or dropping the accesses changes the values.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_copy+kernel_port' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_copy+kernel_port' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_copy+kernel_port;expand=maximal'
// CHECK: a volatile access has to stay in its place
// CHECK-NOT: optimized
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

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
void kernel_copy(int n, int m, volatile u32 *dst, const volatile u32 *src) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      dst[i * m + j] = src[i * m + j] * 3u + 1u;
}

__attribute__((noinline))
void kernel_port(int n, int m, volatile u32 *out, const volatile u32 *in, u32 *restrict A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      u32 seen = *in;
      *out = seen * 5u + A[i * m + j];
      A[i * m + j] = seen;
    }
}

enum { N = 180, M = 200, WORDS = 1 << 17 };
static u32 A[N * M];

static void finish(const char *label, u32 *memory) {
  mix(memory, WORDS * sizeof(u32));
  mix(A, sizeof A);
  show(label);
}

int main(void) {
  int fd = memfd_create("mirror", 0);
  if (fd < 0 || ftruncate(fd, WORDS * sizeof(u32)))
    return 1;
  u32 *one = mmap(NULL, WORDS * sizeof(u32), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  u32 *two = mmap(NULL, WORDS * sizeof(u32), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (one == MAP_FAILED || two == MAP_FAILED)
    return 1;
  fill(one, WORDS);
  fill(A, N * M);
  kernel_copy(hide(N), hide(M), one, two + WORDS / 2);
  finish("unrelated", one);
  kernel_copy(hide(N), hide(M), one + M - 1, two);
  finish("mirrored-down-left", one);
  kernel_copy(hide(N), hide(M), one, two + M - 1);
  finish("mirrored-up-right", one);
  kernel_port(hide(N), hide(M), one, two + 1, A);
  finish("port-unconnected", one);
  fill(A, N * M);
  kernel_port(hide(N), hide(M), one, two, A);
  finish("port-looped-back", one);
  return 0;
}
