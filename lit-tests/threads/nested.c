// A threaded nest that is called from inside an OpenMP region, and whose square roots set errno.
// RUN: %same_output %s --options 'force;parallel;only=kernel' -fopenmp | FileCheck %s
// RUN: env OMP_MAX_ACTIVE_LEVELS=2 %same_output %s --options 'force;parallel;only=kernel' -fopenmp | FileCheck %s
// CHECK: threaded
// CHECK-COUNT-4: kernel: optimized
#include "case.h"
#include <errno.h>
#include <math.h>

KERNEL void kernel(int n, double shift, double *A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] = fmax(sqrt(A[i * n + j] - shift), 0);
}

int main(void) {
  double *A = doubles(4 * 99 * 99);
  int errors[4];
#pragma omp parallel for
  for (int part = 0; part < 4; part++) {
    errno = 0;
    kernel(opaque(99), part % 2 * 1.1, A + part * 99 * 99);
    errors[part] = errno == EDOM;
  }
  printf("%d %d %d %d\n", errors[0], errors[1], errors[2], errors[3]);
  show(A, 4 * 99 * 99);
}
