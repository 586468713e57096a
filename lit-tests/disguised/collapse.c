// `collapse` costs a threaded product nothing, whether its sizes are constant or not.
// RUN: %same_output %s -fopenmp -DCOLUMNS=columns | FileCheck %s
// RUN: %same_output %s -fopenmp -DCOLUMNS=131 | FileCheck %s
// CHECK: remark: {{.*}}jammed {{.*}}vectorized
// CHECK-COUNT-3: omp_outlined{{.*}}: optimized
#include "case.h"

KERNEL void kernel(int rows, int columns, int depth, const double *A, const double *B, double *C) {
#pragma omp parallel for collapse(2)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < COLUMNS; j++) {
      double sum = 0;
      for (int k = 0; k < depth; k++)
        sum += A[i * depth + k] * B[j * depth + k];
      C[i * COLUMNS + j] = sum;
    }
}

int main(void) {
  double *C = doubles(200 * 131);
  kernel(opaque(200), opaque(131), opaque(90), doubles(200 * 90), doubles(131 * 90), C);
  show(C, 200 * 131);
}
