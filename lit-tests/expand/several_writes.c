// Two statements write B, one of them an update in a triangle. Reads have several sources.
// RUN: %model -orthant-expand=maximal | FileCheck %s --check-prefix=MODEL
// RUN: %maximal | %check_trace
// RUN: %maximal --ssa | %check_trace
// RUN: rm -rf %t.export && %frontend %s | %opt -orthant-only=kernel -S \
// RUN:   -passes='mem2reg,orthant<force;expand=maximal;export=%t.export>' | FileCheck %s --check-prefix=IR
// RUN: cat %t.export/*.json | FileCheck %s --check-prefix=JSON
// MODEL: array B_expanded[n] of 8 bytes, expanded
// MODEL: array B_expanded_2[{{.*}}][m - 1] of 8 bytes, expanded
// MODEL: read [m] -> { S0[i0] -> B_expanded_2[-1 + i0, -1 + i0] : 0 < i0 < m }
// MODEL: read [m] -> { S0[i0] -> B[i0] : i0 >= m; S0[0] -> B[0] }
// MODEL: read { S1[i0, i1] -> B_expanded_2[i0, -1 + i1] : i1 > i0 }
// MODEL: read { S1[i0, i0] -> B_expanded[i0] }
// MODEL-NOT: {{anti|output}} on B_expanded
// JSON: S1[i0, i1] -> B_expanded_2[i0, -1 + i1] : i1 > i0
// JSON: S1[i0, i0] -> B_expanded[i0]
// IR-LABEL: @kernel(
// IR: [[BLOCK:%[^ ]+]] = phi ptr {{.*}}null
// IR: call {{.*}}@malloc(
// IR: call void @free(ptr {{.*}}[[BLOCK]])
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, long m, double *A, double *B) {
  for (long i = 0; i < n; i++) {
    B[i] += 2;
    for (long j = i + 1; j < m; j++)
      B[j] = B[j - 1] * 0.5 + j;
    A[i] = B[i] + B[m - 1];
  }
}

int main(void) {
  double *A = doubles(23), *B = doubles(41);
  kernel(opaque(23), opaque(41), A, B);
  show(A, 23), show(B, 41);
}
