// A forked child runs the new loops without waiting for its parent's threads.
// RUN: %same_output %s --options parallel -march=native -l:libgomp.so.1 | FileCheck %s
// RUN: %same_output %s --options parallel -march=native -fopenmp | FileCheck %s
// CHECK: remark: {{.*}}threaded
// CHECK-COUNT-2: kernel: optimized
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
__attribute__((noinline)) void kernel(int n, const float *A, float *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * A[k * n + j];
}
int main(void) {
  volatile int n = 300;
  float *A = calloc(4, n * n), *C = calloc(4, n * n);
  kernel(n, A, C);
  if (!fork())
    alarm(20), kernel(n, A, C), _exit(0);
  int status;
  wait(&status);
  puts(status ? "child timed out" : "child done");
  free(A), free(C);
}
