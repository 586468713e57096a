// A table of row pointers is an array whose first subscript picks the row.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %same_output %s | FileCheck %s
// RUN: %same_output %s --ssa | FileCheck %s
// RUN: %clang -O3 -march=haswell -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR --implicit-check-not=qsort
// MODEL: C[*][*]
// CHECK: vectorized j by {{.*}}written rows overlap nothing
// CHECK: kernel: optimized
// IR: call <4 x double> @llvm.fmuladd.v4f64
#include "case.h"

KERNEL void kernel(int n, int m, int p, double **A, double **B, double **C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        C[i][j] += A[i][k] * B[k][j];
}

static double **matrix(int rows, int columns) {
  double **table = malloc(rows * sizeof *table);
  for (int row = 0; row < rows; row++)
    table[row * 7 % rows] = doubles(columns + row) + row;
  return table;
}

int main(void) {
  double **C = matrix(67, 71);
  kernel(opaque(67), opaque(71), opaque(53), matrix(67, 53), matrix(53, 71), C);
  for (int row = 0; row < 67; row++)
    show(C[row], 71);
}
