// A const function may answer differently on each thread, so its loop stays on the calling one.
// RUN: %same_output %s --options 'parallel;force;only=kernel' -fopenmp | \
// RUN:   FileCheck %s --implicit-check-not=threaded
// CHECK: kernel: optimized
#include "case.h"

static _Thread_local double scale;
__attribute__((const, noinline, weak)) double scaled(double x) { return x * scale; }

KERNEL void kernel(int n, double *A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] = scaled(A[i * n + j]);
}

int main(void) {
  double *A = doubles(2000 * 2000);
  *(volatile double *)&scale = 3;
  kernel(opaque(2000), A);
  show(A, 2000 * 2000);
}
