// The textbook matrix product, called with C overlapping its inputs or with rows of C overlapping.
// Packing the operands or calling a blocked product reads stale values in those calls.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel;expand=maximal'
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
static void fill_real(double *p, size_t count) {
  for (size_t i = 0; i < count; i++)
    p[i] = ((int)(next() % 2001) - 1000) / 30011.0;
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
void kernel(long n, long m, long depth, long ldc, long lda, long ldb, double *C, const double *A,
                   const double *B) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      for (long k = 0; k < depth; k++)
        C[i * ldc + j] += A[i * lda + k] * B[k * ldb + j];
}

enum { N = 151, SIZE = N * N };
static double pool[3 * SIZE];

static void run(const char *label, long c, long a, long b, long ldc, long lda) {
  fill_real(pool, 3 * SIZE);
  kernel(hide(N), hide(N), hide(N), hide(ldc), hide(lda), hide(N), pool + hide(c), pool + hide(a), pool + hide(b));
  mix(pool, sizeof pool);
  show(label);
}

int main(void) {
  run("disjoint", 0, SIZE, 2 * SIZE, N, N);
  run("a-is-b", 0, SIZE, SIZE, N, N);
  run("c-is-a", 0, 0, 2 * SIZE, N, N);
  run("c-is-b", 0, SIZE, 0, N, N);
  run("c-starts-in-last-row-of-b", 2 * SIZE - 40, 0, SIZE, N, N);
  run("rows-of-c-overlap", 0, SIZE, 2 * SIZE, N - 1, N);
  run("c-is-one-row", 0, SIZE, 2 * SIZE, 0, N);
  run("a-rows-reversed", 0, 2 * SIZE - N, 2 * SIZE, N, -N);
  return 0;
}
