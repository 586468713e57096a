// The outlined loops reach a static array whose address LLVM believes never to escape.
// RUN: %same_output %s -march=native | FileCheck %s
// RUN: %same_output %s -O2 | FileCheck %s
// CHECK: kernel: optimized
#include <stdio.h>
#include <stdlib.h>
static int hist[256];
/* Column sums, and a histogram whose bin 0 also counts the pixels. */
__attribute__((noinline)) void kernel(int n, int m, const unsigned char *restrict img,
                                      float *restrict sum, float *restrict A) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sum[j] += A[i * m + j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      hist[img[i * m + j]]++;
      hist[0] += A[i * m + j] > 0;
    }
}
int main() {
  int n = 200;
  unsigned char *p = malloc(n * n);
  float *s = calloc(n, 4), *A = malloc(n * n * 4);
  for (int i = 0; i < n * n; i++)
    p[i] = i % 4, A[i] = 1;
  kernel(n, n, p, s, A);
  printf("%d %d\n", hist[0], hist[1]);
}
