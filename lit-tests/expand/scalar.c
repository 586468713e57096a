// The accumulator is a PHI. Its last value is returned, also when no iteration runs.
// RUN: %model -orthant-expand=maximal | FileCheck %s --check-prefix=MODEL
// RUN: %maximal | FileCheck %s --implicit-check-not='left as is'
// RUN: %maximal --ssa | FileCheck %s --implicit-check-not='left as is'
// RUN: rm -rf %t.export && %frontend %s | %opt -orthant-only=kernel -S \
// RUN:   -passes='mem2reg,orthant<force;expand=maximal;export=%t.export>' | FileCheck %s --check-prefix=IR
// RUN: cat %t.export/*.json | FileCheck %s --check-prefix=JSON
// MODEL: array [[SUM:sum_expanded_[0-9]]][m][n] of 8 bytes, expanded
// MODEL: read { S2[i0, i1] -> [[SUM]][i0, -1 + i1] : i1 > 0 }
// MODEL: write { S2[i0, i1] -> [[SUM]][i0, i1] }
// MODEL-NOT: {{anti|output}} on
// JSON: S2[i0, i1] -> sum_expanded_{{[0-9]}}[i0, -1 + i1] : i1 > 0
// IR-LABEL: @kernel(
// IR: [[BLOCK:%[^ ]+]] = phi ptr {{.*}}null
// IR: call {{.*}}@malloc(
// IR: call void @free(ptr {{.*}}[[BLOCK]])
// CHECK-NOT: kernel: original
// CHECK: kernel: optimized
// CHECK-NOT: kernel: original
#include "case.h"

KERNEL double kernel(long n, long m, const double *A, double *out) {
  double sum = -1;
  for (long j = 0; j < m; j++) {
    sum = 0;
    for (long i = 0; i < n; i++)
      sum += A[i * m + j] * A[i * m + j];
    out[j] = 1 / (sum + 1);
  }
  return sum;
}

int main(void) {
  double *A = doubles(23 * 41), *out = doubles(41);
  printf("%a\n", kernel(opaque(23), opaque(41), A, out));
  printf("%a\n", kernel(opaque(23), opaque(0), A, out));
  show(out, 41);
}
