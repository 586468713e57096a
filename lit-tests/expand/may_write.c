// A data-dependent store follows a certain one, and shares its cell: no read can tell them apart.
// RUN: %model -orthant-expand=maximal | FileCheck %s --check-prefix=MODEL
// RUN: %maximal | %check_trace
// RUN: %maximal --ssa | %check_trace
// RUN: rm -rf %t.export && %frontend %s | %opt -orthant-only=kernel -S \
// RUN:   -passes='mem2reg,orthant<force;expand=maximal;export=%t.export>' | FileCheck %s --check-prefix=IR
// RUN: cat %t.export/*.json | FileCheck %s --check-prefix=JSON
// MODEL: array B_expanded[n][m] of 8 bytes, expanded
// MODEL-NEXT: statement
// MODEL-NEXT: write { S0[i0, i1] -> B_expanded[i0, i1] }
// MODEL: may_write { S1[i0, i1] -> B_expanded[i0, i1] }
// MODEL: read [m] -> { S2[i0, i1] -> B_expanded[i0, -1 + m - i1] }
// JSON: "kind": "may_write"
// JSON-NEXT: S1[i0, i1] -> B_expanded[i0, i1]
// IR-LABEL: @kernel(
// IR: [[BLOCK:%[^ ]+]] = phi ptr {{.*}}null
// IR: call {{.*}}@malloc(
// IR: call void @free(ptr {{.*}}[[BLOCK]])
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, long m, double *A, double *B, const double *C) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < m; j++)
      B[j] = i + j;
    for (long j = 0; j < m; j++)
      if (C[i * m + j] > 8)
        B[j] = C[i * m + j];
    for (long j = 0; j < m; j++)
      A[i * m + j] = B[m - 1 - j];
  }
}

int main(void) {
  double *A = doubles(23 * 41), *B = doubles(41), *C = doubles(23 * 41);
  kernel(opaque(23), opaque(41), A, B, C);
  show(A, 23 * 41), show(B, 41);
}
