// One buffer is read and written as bytes, 16-bit, 32-bit and 64-bit words, some of them unaligned.
// Dependences and overlap checks must cover every byte of an access, not just its first address.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_same_base+kernel_widen' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_same_base+kernel_widen' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_same_base+kernel_widen;expand=maximal'
// CHECK: kernel{{.*}}: optimized
#include <stdint.h>
#include <stdio.h>

static long hide(long x) {
  volatile long v = x;
  return v;
}
static uint32_t seed = 1;
static uint32_t next(void) {
  seed = seed * 1664525u + 1013904223u;
  return seed >> 8;
}
static void fill_bytes(unsigned char *p, size_t count) {
  for (size_t i = 0; i < count; i++)
    p[i] = (unsigned char)(next() >> 8);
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

typedef uint16_t __attribute__((may_alias, aligned(1))) any16;
typedef uint32_t __attribute__((may_alias, aligned(1))) any32;
typedef uint64_t __attribute__((may_alias, aligned(1))) any64;

__attribute__((noinline))
void kernel_same_base(long n, long m, long pitch, unsigned char *p) {
  for (long j = 0; j < m; j++)
    for (long i = 1; i < n; i++) {
      uint64_t wide = *(any64 *)(p + (i - 1) * pitch + 4 * j);
      *(any32 *)(p + i * pitch + 4 * j) += (uint32_t)(wide >> 29);
      p[i * pitch + 4 * j + 1] ^= (unsigned char)*(any16 *)(p + i * pitch + 4 * j + 3);
    }
}

__attribute__((noinline))
void kernel_widen(long n, long m, any64 *dst, const unsigned char *src) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      dst[i * m + j] = src[(n - 1 - i) * m + j] * 0x0101010101010101ull + (uint64_t)i;
}

enum { N = 160, M = 170, TOTAL = N * M * 10 + 64 };
static unsigned char pool[TOTAL];

static void finish(const char *label) {
  mix(pool, TOTAL);
  show(label);
  fill_bytes(pool, TOTAL);
}

int main(void) {
  fill_bytes(pool, TOTAL);
  kernel_same_base(hide(N), hide(M), hide(4 * M + 8), pool);
  finish("padded-rows");
  kernel_same_base(hide(N), hide(M), hide(4 * M), pool);
  finish("wide-load-spills-over");
  kernel_same_base(hide(N), hide(M), hide(4 * M - 1), pool + 1);
  finish("odd-pitch");
  kernel_widen(hide(N), hide(M), (any64 *)pool, pool + hide(8 * N * M));
  finish("source-just-after");
  kernel_widen(hide(N), hide(M), (any64 *)pool, pool + hide(8 * N * M - 7));
  finish("source-in-last-word");
  kernel_widen(hide(N), hide(M), (any64 *)pool, pool + hide(N * M));
  finish("source-past-element-count");
  kernel_widen(hide(N), hide(M), (any64 *)pool, pool);
  finish("in-place");
  return 0;
}
