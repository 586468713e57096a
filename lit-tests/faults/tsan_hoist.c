// Under ThreadSanitizer the guard loads nothing that the original would not: here `stride`, which
// another thread writes.
// RUN: %same_output %s --options force -fsanitize=thread | FileCheck %s
// CHECK: remark: {{.*}}
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
int stride = 1;
__attribute__((noinline)) void kernel(int n, int from, float *A, float *sum) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      sum[j] += A[i * n + j];
      if (i >= from)
        A[i * n + j] = sum[j + stride];
    }
}
void *other(void *p) {
  stride = 2;
  return 0;
}
int main() {
  int n = 300;
  float *A = calloc(n * n, 4), *s = calloc(2 * n, 4);
  pthread_t t;
  pthread_create(&t, 0, other, 0);
  kernel(n, n, A, s);
  pthread_join(t, 0);
  puts("done");
}
