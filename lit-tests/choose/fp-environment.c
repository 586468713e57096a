// The estimate is inexact arithmetic, but a nest of integers raises no flag, clears none, and keeps
// the rounding mode and the traps. Each call has sizes of a new class, and so a new estimate.
// RUN: %same_output %s --options 'profile;only=kernel;choose=measure' | FileCheck %s
// CHECK-COUNT-3: kernel: optimized
// CHECK: 3 by the estimate
#define _GNU_SOURCE
#include "case.h"
#include <fenv.h>
#include <xmmintrin.h>

KERNEL void kernel(int n, unsigned *A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] += i ^ j;
}

static unsigned A[900 * 900];

static void run(int n) {
  kernel(opaque(n), A);
  printf("%x %x %u\n", fetestexcept(FE_ALL_EXCEPT), _mm_getcsr(), A[12345]);
}

int main(void) {
  run(300);
  _mm_setcsr(_mm_getcsr() | _MM_EXCEPT_OVERFLOW), fesetround(FE_UPWARD);
  run(500);
  feclearexcept(FE_ALL_EXCEPT), feenableexcept(FE_ALL_EXCEPT);
  run(900);
}
