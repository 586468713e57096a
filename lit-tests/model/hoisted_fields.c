// Sizes and pointers that the nest loads from a struct become parameters.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: so that sizes and pointers can be loaded ahead and do not change
// MODEL: array {{.*}}[*][{{.*}}] of 4 bytes
// MODEL: S0[i0, i1] : 0 <= i0 < {{.*}} and 0 <= i1 <
// CHECK: kernel: optimized
#include "case.h"

struct matrix {
  int rows, columns, *data;
};

KERNEL void kernel(struct matrix *M) {
  for (int i = 0; i < M->rows; i++)
    for (int j = 0; j < M->columns; j++)
      M->data[i * M->columns + j] ^= i + j;
}

int main(void) {
  double *data = doubles(11 * 13);
  kernel(&(struct matrix){11, 26, (int *)data});
  show(data, 11 * 13);
}
