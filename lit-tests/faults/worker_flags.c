// The caller gets the exception flags that a worker raises, and none left from an earlier run.
// RUN: %same_output %s --options parallel -fopenmp | FileCheck %s
// RUN: %same_output %s --options parallel -l:libgomp.so.1 | FileCheck %s
// CHECK: remark: {{.*}}threaded
// CHECK-COUNT-16: kernel: optimized
#include "case.h"
#include <fenv.h>

KERNEL void kernel(int n, const double *restrict A, double *restrict B) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      B[i * n + j] = 1 / A[i * n + j];
}

int main(void) {
  int n = opaque(1500);
  double *A = doubles(n * n), *B = doubles(n * n);
  // Every other run divides by zero once, each time in another part of the array.
  for (int run = 0; run < 16; run++) {
    double *cell = &A[run * (n / 16) * (n + 1)];
    *cell = run % 2;
    feclearexcept(FE_ALL_EXCEPT);
    kernel(n, A, B);
    printf("%d\n", fetestexcept(FE_DIVBYZERO) != 0);
    *cell = 1;
  }
}
