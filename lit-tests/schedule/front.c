// The jammed rows of a sweep in place run one column apart, and pass their cells on in registers.
// RUN: %forced -march=native | %check_trace
// RUN: ORTHANT_OPTIONS='force;only=kernel' %clang -O3 -S -emit-llvm -o - %s | FileCheck %s --check-prefix=IR
// CHECK: skewed {{.*}}jammed i by
// CHECK: kernel: optimized
// IR: define {{.*}}@kernel.orthant(
// IR-COUNT-4: phi {{.*}}double
#include "case.h"

KERNEL void kernel(int n, double u[n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      u[i][j] = 0.25 * (u[i - 1][j] + u[i][j - 1] + u[i + 1][j] + u[i][j + 1]);
}

int main(void) {
  double *u = doubles(61 * 61);
  kernel(opaque(61), (void *)u), show(u, 61 * 61);
}
