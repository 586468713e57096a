// Complex products run in vectors, and lanes that come out NaN get the library's result.
// RUN: %same_output %s -DT=double --options only=kernel -march=native | %check_trace
// RUN: %same_output %s -DT=float --options only=kernel | %check_trace
// RUN: %clang -O3 -DT=double -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// CHECK: remark: {{.*}}vectorized
// CHECK-COUNT-2: kernel: optimized
// IR-LABEL: define internal {{.*}}@kernel.orthant(
// IR-DAG: fcmp uno <2 x double>
// IR-DAG: call {{.*}}@__muldc3
#include "case.h"
#include <math.h>

typedef _Complex T Z;
enum { N = 130 };

KERNEL void kernel(int n, const Z *A, const Z *B, Z *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      Z sum = 0;
      for (int k = 0; k < n; k++)
        sum += A[i * n + k] * B[k * n + j];
      C[i * n + j] = sum;
    }
}

int main(void) {
  static Z A[N * N], B[N * N], C[N * N];
  double *values = doubles(2 * N * N);
  for (int k = 0; k < N * N; k++)
    A[k] = __builtin_complex((T)values[k], (T)-values[k + 5]), B[k] = __builtin_complex((T)values[k + 9], (T)k);
  for (int round = 0; round < 2; round++) {
    kernel(opaque(N), A, B, C);
    int infinite = 0;
    for (int k = 0; k < 2 * N * N; k++)
      values[k] = isnan(((T *)C)[k]) ? 7 : ((T *)C)[k], infinite += isinf(values[k]) != 0;
    show(values, 2 * N * N);
    // The formula alone gives NaN for each product with this number.
    if ((infinite > 0) != round)
      return 1;
    B[3 * N + 5] = __builtin_complex((T)INFINITY, (T)NAN);
  }
}
