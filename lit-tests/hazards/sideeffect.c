// Library calls with visible effects: log sets errno (the last failure wins) and printf traces cells.
// Reordering changes the final errno and the trace; worker threads would set their own errno instead.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_log+kernel_trace' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_log+kernel_trace' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_log+kernel_trace;expand=maximal'
// CHECK: kernel{{.*}}: optimized
#include <errno.h>
#include <math.h>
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
void kernel_log(int n, int m, double *restrict B, const double *restrict A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      B[i * m + j] = log(A[i * m + j]);
}

__attribute__((noinline))
void kernel_trace(int n, int m, int diagonal, u32 *A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      A[i * m + j] = A[i * m + j] * 3u + 1u;
      if (i + j == diagonal)
        printf("cell %d %d %u\n", i, j, (unsigned)A[i * m + j]);
    }
}

enum { N = 200, M = 180 };
static double A[N * M], B[N * M];
static u32 T[N * M];

static void logs(const char *label, int negative, int zero) {
  for (int i = 0; i < N * M; i++)
    A[i] = 1.0 + next() % 1000;
  if (negative >= 0)
    A[negative] = -1.0;
  if (zero >= 0)
    A[zero] = 0.0;
  *(volatile int *)&errno = 0;
  kernel_log(hide(N), hide(M), B, A);
  int error = *(volatile int *)&errno;
  int kind = error == EDOM ? 1 : error == ERANGE ? 2 : error ? 3 : 0;
  // Results are coarsened so that the hash does not depend on the last bits of the library's log.
  for (int i = 0; i < N * M; i++) {
    int coarse = isfinite(B[i]) ? (int)(B[i] * 1024.0) : -1;
    mix(&coarse, sizeof coarse);
  }
  mix(&kind, sizeof kind);
  show(label);
}

static void trace(const char *label, int diagonal) {
  fill(T, N * M);
  kernel_trace(hide(N), hide(M), hide(diagonal), T);
  mix(T, sizeof T);
  show(label);
}

int main(void) {
  logs("no-error", -1, -1);
  logs("one-domain-error", 190 * M + 170, -1);
  logs("range-error-last", 190 * M + 3, 2 * M + 170);
  logs("domain-error-last", 2 * M + 170, 190 * M + 3);
  trace("silent", -1);
  trace("top-corner", 3);
  trace("bottom-corner", N + M - 5);
  return 0;
}
