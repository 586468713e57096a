// By default the new loops may call malloc, which a signal handler must not. With `max-bytes=0` they
// call nothing, so arithmetic that is async-signal-safe stays so.
// RUN: %clang -O3 -march=native -mllvm -orthant-max-bytes=0 -mllvm -orthant-only=kernel -S -emit-llvm %s -o - | \
// RUN:   llvm-extract --recursive --func=kernel -S | FileCheck %s --check-prefix=IR --implicit-check-not=@malloc
// RUN: timeout 120 %same_output %s --options max-bytes=0 -march=native -pthread | FileCheck %s
// IR: call {{.*}}@kernel.orthant
// CHECK: kernel: optimized
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
static volatile sig_atomic_t ticks, size = 32;
__attribute__((noinline)) void kernel(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}
static void handler(int number) {
  double A[32 * 32] = {1}, C[32 * 32] = {0};
  kernel(size, A, A, C);
  ticks += C[0];
}
static void *idle(void *unused) { return unused; }
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, idle, 0), pthread_join(thread, 0);
  signal(SIGALRM, handler);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, 0);
  while (ticks < 200) {
    void *volatile p = malloc(5000);
    free(p);
  }
  puts("done");
}
