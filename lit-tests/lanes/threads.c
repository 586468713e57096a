// Blocks of lanes go to threads, each with its own scratch. The program's ends as the source leaves it.
// RUN: OMP_NUM_THREADS=3 %same_output %s --options 'force;only=kernel;parallel' -march=native -fopenmp \
// RUN:   | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes, threaded i{{.*}} widened 'w'
// CHECK-COUNT-3: kernel: optimized
#include "case.h"

KERNEL double kernel(long n, long m, double *restrict w, double *restrict A) {
  double x = 0;
  for (long i = 0; i < n; i++) {
    x = A[i];
    for (long k = 0; k < m; k++)
      w[k] = x = x * 0.5 + w[m];
    for (long k = m - 1; k >= 0; k--)
      w[k] = x = x * 0.25 + w[k];
    A[i] = x;
  }
  return x;
}

int main(void) {
  double *A = doubles(4096), *w = doubles(201);
  long sizes[] = {4096, 4001, 3};
  for (int k = 0; k < 3; k++)
    printf("%a\n", kernel(sizes[k], opaque(200), w, A)), show(A, 4096), show(w, 201);
}
