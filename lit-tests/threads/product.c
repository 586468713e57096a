// Each thread has its own panels and scratch row, the bits do not depend on the number of threads,
// either OpenMP runtime serves, and starting it leaves errno alone.
// RUN: %same_output %s --options parallel -fopenmp | FileCheck %s
// RUN: env OMP_NUM_THREADS=1 %same_output %s --options parallel -fopenmp | FileCheck %s
// RUN: env OMP_NUM_THREADS=7 %same_output %s --options 'parallel;tile=16' -fopenmp | FileCheck %s
// RUN: %same_output %s --options parallel -l:libgomp.so.1 | FileCheck %s
// RUN: %clang -O3 -mllvm -orthant-parallel -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// CHECK: packed 'A' and 'B', threaded
// CHECK: kernel: optimized
// IR: call void @GOMP_parallel(ptr {{.*}}@kernel.orthant.worker
#include "case.h"
#include <errno.h>

KERNEL void kernel(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += A[i * n + k] * B[k * n + j];
      C[i * n + j] = 2 * C[i * n + j] + sum;
    }
}

int main(void) {
  double *A = doubles(401 * 401), *C = doubles(401 * 401);
  *(volatile int *)&errno = 0;
  kernel(opaque(401), A, A, C);
  printf("%d\n", *(volatile int *)&errno);
  show(C, 401 * 401);
}
