// One block holds floats in the first nest and ints in the second (C11 6.5p6). Types do not keep
// the arrays apart, so the guard compares their addresses.
// RUN: %same_output %s -march=native | FileCheck %s
// CHECK: remark: {{.*}}'levels' do not overlap
// CHECK: kernel: original
// CHECK-NEXT: kernel: optimized
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) void kernel(int n, int m, const float *work, float *out, int *levels) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[i * m + j] = work[(n - 1 - i) * m + j] * 2;
  for (int j = 0; j < m; j++) /* work is dead from here on */
    for (int i = 0; i < n; i++)
      levels[i * m + j] = (int)out[i * m + j];
}
int main(void) {
  volatile int n = 300, m = 200;
  void *block = malloc(4 * n * m);
  float *out = malloc(4 * n * m);
  for (int i = 0; i < n * m; i++)
    ((float *)block)[i] = i % 777;
  kernel(n, m, block, out, block);
  kernel(n, m, calloc(4, n * m), out, malloc(4 * n * m));
  unsigned long h = 0;
  for (int i = 0; i < n * m; i++)
    h = (h ^ ((int *)block)[i]) * 0x100000001b3;
  printf("%016lx\n", h);
  free(block), free(out);
}
