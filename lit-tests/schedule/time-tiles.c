// A time loop is skewed and tiled, also where the two buffers change places by pointer.
// RUN: %forced | FileCheck %s
// RUN: %same_output %s --options 'force;only=kernel;tile=4' --ssa | FileCheck %s
// RUN: %same_output %s --options 'force;parallel;tile=4' -fopenmp | FileCheck %s --check-prefixes=CHECK,THREADS
// CHECK: skewed y and x, tiled t
// THREADS-SAME: threaded
// CHECK-COUNT-2: kernel: optimized
#include "case.h"

KERNEL double *kernel(int steps, int ny, int nx, double *now, double *next) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++) {
        int p = y * nx + x;
        next[p] = (now[p - nx] + now[p + nx] + now[p - 1] + now[p + 1]) / 4;
      }
    double *swap = now;
    now = next, next = swap;
  }
  return now;
}

int main(void) {
  for (int steps = 40; steps <= 41; steps++)
    show(kernel(opaque(steps), opaque(71), opaque(53), doubles(71 * 53), doubles(71 * 53)), 71 * 53);
}
