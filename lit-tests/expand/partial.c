// B[0] is never written: the read takes it from the original array, the rest from the new one.
// RUN: %model -orthant-expand=maximal | FileCheck %s --check-prefix=MODEL
// RUN: %maximal | %check_trace
// RUN: %maximal --ssa | %check_trace
// RUN: rm -rf %t.export && %frontend %s | %opt -orthant-only=kernel -S \
// RUN:   -passes='mem2reg,orthant<force;expand=maximal;export=%t.export>' | FileCheck %s --check-prefix=IR
// RUN: cat %t.export/*.json | FileCheck %s --check-prefix=JSON
// MODEL: array B_expanded[n][m - 2] of 8 bytes, expanded
// MODEL: read [m] -> { S1[i0] -> B_expanded[i0, -1 + i0] : 0 < i0 <= -2 + m }
// MODEL: read [m] -> { S1[i0] -> B[i0] : i0 >= -1 + m; S1[0] -> B[0] }
// JSON-DAG: "expanded": true
// JSON-DAG: S1[i0] -> B_expanded[i0, -1 + i0] : 0 < i0 <= -2 + m
// JSON-DAG: S1[0] -> B[0]
// IR-LABEL: @kernel(
// IR: [[BLOCK:%[^ ]+]] = phi ptr {{.*}}null
// IR: call {{.*}}@malloc(
// IR: call void @free(ptr {{.*}}[[BLOCK]])
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, long m, double *A, double *B) {
  for (long i = 0; i < n; i++) {
    for (long j = 2; j < m; j++)
      B[j - 1] = i * 0.5 + j;
    A[i] = B[i];
  }
}

int main(void) {
  double *A = doubles(23), *B = doubles(41);
  kernel(opaque(23), opaque(41), A, B);
  show(A, 23), show(B, 41);
}
