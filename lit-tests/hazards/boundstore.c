// The loop bounds live in memory that the nest itself may overwrite.
// Reading them once as fixed parameters runs too many or too few iterations.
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
static void *hide_ptr(void *p) {
  void *volatile v = p;
  return v;
}
static uint32_t seed = 1;
static uint32_t next(void) {
  seed = seed * 1664525u + 1013904223u;
  return seed >> 8;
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
void kernel(const int *rows, const int *cols, int *restrict count, int A[][256]) {
  for (int j = 0; j < *cols; j++)
    for (int i = 0; i < *rows; i++) {
      A[i][j] = 150 + ((i + 3 * j) & 63);
      count[i] += j;
    }
}

static int A[256][256], count[256];

static void run(const char *label, int *rows, int *cols, int n, int m) {
  for (int i = 0; i < 256; i++) {
    count[i] = 0;
    for (int j = 0; j < 256; j++)
      A[i][j] = (int)(next() & 127);
  }
  *rows = hide(n);
  *cols = hide(m);
  kernel(hide_ptr(rows), hide_ptr(cols), count, A);
  mix(A, sizeof A);
  mix(count, sizeof count);
  show(label);
}

int main(void) {
  int rows, cols;
  run("separate", &rows, &cols, 240, 230);
  run("one-shared-bound", &rows, &rows, 200, 200);
  run("in-untouched-corner", &A[255][255], &A[255][254], 240, 230);
  run("rows-shrink", &A[20][30], &cols, 240, 230);
  run("rows-grow", &A[5][9], &cols, 60, 230);
  run("columns-shrink", &rows, &A[100][7], 240, 250);
  run("columns-grow-on-last-store", &rows, &A[239][99], 240, 100);
  run("both-change", &A[0][0], &A[1][1], 256, 256);
  return 0;
}
