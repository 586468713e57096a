// Column-major updates that stop early through break or return, on data or on a counter value.
// Cells after the stopping point in source order must stay untouched, and the first match must win.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_break+kernel_return' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_break+kernel_return' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_break+kernel_return;expand=maximal;budget=10000000' | FileCheck %s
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
long kernel_return(int n, int m, u32 needle, u32 *A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      if (A[i * m + j] == needle)
        return (long)i * 1000 + j;
      A[i * m + j] += 7u;
    }
  return -1;
}

__attribute__((noinline))
void kernel_break(int n, int m, int stop, int last, u32 *A) {
  for (int j = 0; j < m; j++) {
    for (int i = 0; i < n; i++) {
      A[i * m + j] *= 3u;
      if (i + j == stop)
        break;
      A[i * m + j] += 1u;
    }
    if (2 * j == last)
      break;
  }
}

enum { N = 210, M = 190 };
static u32 A[N * M + 1];

static void search(const char *label, int first, int second) {
  fill(A, N * M);
  A[first] = A[second] = 0xf0000000u;
  long found = kernel_return(hide(N), hide(M), hide(0xf0000000u), A);
  mix(A, sizeof A);
  mix(&found, sizeof found);
  show(label);
}

static void cut(const char *label, int stop, int last) {
  fill(A, N * M);
  kernel_break(hide(N), hide(M), hide(stop), hide(last), A);
  mix(A, sizeof A);
  show(label);
}

int main(void) {
  search("absent", N * M, N * M);
  search("first-cell", 0, 0);
  search("last-cell", N * M - 1, N * M - 1);
  search("two-matches", 200 * M + 20, 1 * M + 150);
  cut("no-break", 1000, 1000);
  cut("negative-never-equal", -1, -2);
  cut("early-columns-only", 100, 1000);
  cut("late-columns-only", 300, 1000);
  cut("outer-break", 100, 320);
  cut("odd-never-equal", 100, 161);
  return 0;
}
