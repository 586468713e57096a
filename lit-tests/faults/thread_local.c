// Workers read the calling thread's copy of a thread-local table.
// RUN: %same_output %s --options parallel -march=native -fopenmp | FileCheck %s
// CHECK: remark: {{.*}}threaded
// CHECK: kernel: optimized
#include <stdio.h>
#include <stdlib.h>
_Thread_local float table[256];
__attribute__((noinline)) void kernel(int n, const unsigned char *restrict in,
                                      float *restrict out) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[i * n + j] = i + j;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[i * n + j] = out[i * n + j] * table[in[i * n + j]];
}
int main() {
  int n = 3000;
  unsigned char *in = calloc(n, n);
  float *out = malloc(4L * n * n);
  table[0] = 1;
  kernel(n, in, out);
  long zeros = 0;
  for (long i = 0; i < (long)n * n; i++)
    zeros += out[i] == 0;
  printf("%ld\n", zeros);
}
