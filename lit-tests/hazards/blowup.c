// Compile-time stress from many dimensions: a 10-deep coupled nest, and a nest with 30 parameters.
// Dependence analysis, scheduling and run-time checks must give up in bounded time and keep the result.
// RUN: %same_output %s
// RUN: %same_output %s --options 'force;only=kernel_deep+kernel_parameters' | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_deep+kernel_parameters' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel_deep+kernel_parameters;expand=maximal'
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
void kernel_deep(int n, int w, u32 A[][64]) {
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n + a; b++)
      for (int c = b; c < n; c++)
        for (int d = 0; d < n; d++)
          for (int e = 0; e < n; e++)
            for (int f = e; f < n + e; f++)
              for (int g = 0; g < n; g++)
                for (int h = 0; h < n; h++)
                  for (int i = h; i < n; i++)
                    for (int j = 0; j < w; j++)
                      A[j][a + 2 * c + 3 * e + 5 * g + i] +=
                          3u * A[j][b + 2 * d + 3 * f + 5 * h + 1] + (u32)(a - i);
}

__attribute__((noinline))
void kernel_parameters(u32 A[][320],
                       int p0, int p1, int p2, int p3, int p4, int p5, int p6, int p7, int p8, int p9,
                       int p10, int p11, int p12, int p13, int p14, int p15, int p16, int p17, int p18, int p19,
                       int p20, int p21, int p22, int p23, int p24, int p25, int p26, int p27, int p28, int p29) {
  for (int j = p0 + p1; j < p2 - p3; j++)
    for (int i = p4 + p5; i < p6 - p7; i++) {
      A[i + p8][j + p9] += 3u * A[i + p10][j + p11] + A[i + p12][j + p13];
      if (i + p14 > j + p15)
        A[i + p16][j + p17] ^= A[i + p18][j + p19];
      if (i + p20 < 2 * j + p21)
        A[i + p22][j + p23] += 5u * A[j + p24][i + p25];
      A[i + p26][j + p27] -= A[i + p28][j + p29] >> 1;
    }
}

static u32 flat[200][64], grid[320][320];

static void deep(const char *label, int n, int w) {
  for (int i = 0; i < 200; i++)
    fill(flat[i], 64);
  kernel_deep(hide(n), hide(w), flat);
  mix(flat, sizeof flat);
  show(label);
}

static void parameters(const char *label, int spread) {
  volatile int p[30];
  for (int k = 0; k < 30; k++)
    p[k] = (int)(next() % (u32)spread);
  p[2] = 240;
  p[6] = 220;
  for (int i = 0; i < 320; i++)
    fill(grid[i], 320);
  kernel_parameters(grid,
                    p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9],
                    p[10], p[11], p[12], p[13], p[14], p[15], p[16], p[17], p[18], p[19],
                    p[20], p[21], p[22], p[23], p[24], p[25], p[26], p[27], p[28], p[29]);
  mix(grid, sizeof grid);
  show(label);
}

int main(void) {
  deep("wide", 2, 190);
  deep("deep", 3, 150);
  deep("empty", 0, 150);
  parameters("no-offsets", 1);
  parameters("small-offsets", 3);
  parameters("large-offsets", 20);
  return 0;
}
