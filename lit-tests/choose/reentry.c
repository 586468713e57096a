// A nest may be entered while a call of it is under way: from a signal handler, which here interrupts
// the loops themselves, and by recursion. A forked child goes on with its parent's table.
// RUN: timeout 120 %same_output %s --options 'only=kernel;max-bytes=0;choose=measure' | FileCheck %s
// CHECK: kernel: optimized
#include "case.h"
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 64 };
static double *A, expected[N * N];
static volatile sig_atomic_t interrupts, wrong;

KERNEL void kernel(int n, int depth, const double *A, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * A[k * n + j];
  if (depth)
    kernel(n - 9, depth - 1, A, C), C[depth]++;
}

static void check(void) {
  double C[N * N] = {0};
  kernel(opaque(N), opaque(2), A, C);
  if (memcmp(C, expected, sizeof C))
    wrong = 1;
}

// The next signal is asked for only now, so that a slow machine still gets back to the main program.
static void handler(int number) {
  check();
  if (++interrupts < 100)
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 300}, NULL);
}

int main(void) {
  A = doubles(N * N);
  kernel(opaque(N), opaque(2), A, expected);
  signal(SIGALRM, handler), raise(SIGALRM);
  while (interrupts < 100)
    check();
  pid_t child = fork();
  for (int call = 0; call < 100; call++)
    check();
  if (!child)
    _exit(wrong);
  int status;
  wait(&status);
  show(expected, N * N);
  return wrong || status;
}
