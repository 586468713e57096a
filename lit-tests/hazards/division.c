// Signed division and remainder of negative values in subscripts, bounds and conditions.
// C rounds toward zero, so modelling them as floor and modulo picks other cells and other iterations.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_domain+kernel_subscript' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_domain+kernel_subscript' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_domain+kernel_subscript;expand=maximal'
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
void kernel_subscript(int lo, int hi, u32 A[][256]) {
  for (int j = lo; j < hi; j++)
    for (int i = lo; i < hi; i++)
      A[128 + i / 3][128 + j % 7] = A[128 + i / 3][128 + j % 7] * 5u + (u32)(i - j);
}

__attribute__((noinline))
void kernel_domain(int lo, int hi, u32 A[][256]) {
  for (int j = lo / 2; j < hi / 2; j++)
    for (int i = (j + lo) / 4; i <= hi / -4 + 90; i++) {
      if (i % 2 == 1)
        A[128 + i][128 + j] += 3u;
      else if ((i + j) % 4 == -1)
        A[128 + i][128 + j] *= 7u;
      else if (j / 8 == j >> 3)
        A[128 + i][128 + j] ^= 0x55u;
    }
}

static u32 A[256][256];

static void run(const char *label, int lo, int hi) {
  for (int i = 0; i < 256; i++)
    fill(A[i], 256);
  kernel_subscript(hide(lo), hide(hi), A);
  mix(A, sizeof A);
  kernel_domain(hide(lo), hide(hi), A);
  mix(A, sizeof A);
  show(label);
}

int main(void) {
  run("non-negative", 0, 240);
  run("straddles-zero", -121, 123);
  run("all-negative", -243, -41);
  run("exact-multiples", -168, 84);
  run("minus-one", -1, 201);
  run("rounds-to-empty", -1, 1);
  return 0;
}
