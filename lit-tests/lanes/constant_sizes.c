// Long loops of constant length are estimated like any others.
// RUN: env -u ORTHANT_LANES_FIRST %same_output %s --options only=kernel -march=x86-64-v3 | %check_trace
// CHECK: remark: ran i in {{[0-9]+}} lanes, {{.*}}widened 'c'
// CHECK: kernel: optimized
#include "case.h"

enum { N = 900 };

KERNEL void kernel(double u[restrict N][N], double *restrict c) {
  for (int i = 0; i < N; i++) {
    double last = 0;
    for (int j = 0; j < N; j++)
      c[j] = last = 1 / (3 + u[i][j] * u[i][j] - last);
    for (int j = N - 1; j >= 0; j--)
      u[i][j] = last = c[j] + last / 3;
    while (last > 0.01)
      u[i][0] = last /= 2;
  }
}

int main(void) {
  double *u = doubles(N * N);
  kernel((void *)u, doubles(N)), show(u, N * N);
}
