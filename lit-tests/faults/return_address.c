// The return address touches no memory, but belongs to the function's own frame.
// RUN: %same_output %s -march=native | FileCheck %s
// CHECK: kernel: optimized
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) void *kernel(int n, float *restrict out, void **restrict owner) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[i * n + j] = i + j;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[i * n + j] += 1, owner[i * n + j] = __builtin_return_address(0);
  return __builtin_return_address(0);
}
int main() {
  int n = 300;
  float *out = malloc(4L * n * n);
  void **o = malloc(8L * n * n);
  void *r = kernel(n, out, o);
  printf("%d\n", r == o[5] && (char *)r > (char *)main && (char *)r < (char *)main + 1000);
}
