// A skipped update is not an addition of zero: that would turn -0 into +0, and an infinity into NaN.
// RUN: %forced | FileCheck %s
// RUN: %forced -march=native | FileCheck %s
// CHECK: remark: {{.*}}jammed i by {{[0-9]+}}, vectorized j
// CHECK: kernel: optimized
#include "case.h"
#include "Inputs/skips-zeros.h"
#include <fenv.h>
#include <math.h>

int main(void) {
  enum { M = 29, N = 77, P = 41 };
  double *A = doubles(M * P), *B = doubles(P * N), *C = doubles(M * N);
  // Every fifth row of C is never updated. Only the even rows meet the infinities in row 20 of B.
  for (int i = 0; i < M * P; i++)
    if (i / P % 5 == 3 || i % 11 == 4 || (i % P == 20 && i / P % 2))
      A[i] = i % 3 ? 0.0 : -0.0;
  for (int i = 0; i < M * N; i++)
    C[i] = -0.0;
  for (int j = 0; j < N; j += 3)
    B[20 * N + j] = j % 2 ? INFINITY : -INFINITY;
  feclearexcept(FE_ALL_EXCEPT);
  kernel(opaque(M), opaque(N), opaque(P), A, B, C);
  printf("%d\n", fetestexcept(FE_INVALID));
  show(C, M * N);
}
