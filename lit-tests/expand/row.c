// Maximal expansion makes B [2000][3000] on the heap. S writes [i][j] and T reads [i][i], no anti
// or output dependence is left, and B ends as the last row.
// RUN: %model -orthant-expand=maximal | FileCheck %s --check-prefix=MODEL
// RUN: %maximal | %check_trace
// RUN: %maximal --ssa | %check_trace
// RUN: rm -rf %t.export && %frontend %s | %opt -orthant-only=kernel -S \
// RUN:   -passes='mem2reg,orthant<force;expand=maximal;export=%t.export>' | FileCheck %s --check-prefix=IR
// RUN: cat %t.export/*.json | FileCheck %s --check-prefix=JSON
// MODEL: array B_expanded[2000][3000] of 8 bytes, expanded
// MODEL: write { S0[i0, i1] -> B_expanded[i0, i1] }
// MODEL: read { S1[i0] -> B_expanded[i0, i0] }
// MODEL: statement { S2[1999, i1] : 0 <= i1 <= 2999 }
// MODEL: write { S2[i0, i1] -> B[i1] }
// MODEL-NOT: {{anti|output}} on
// JSON-DAG: "expanded": true
// JSON-DAG: "2000",
// JSON-DAG: "3000"
// JSON-DAG: "{ S0[i0, i1] -> B_expanded[i0, i1] }"
// JSON-DAG: "{ S1[i0] -> B_expanded[i0, i0] }"
// IR-LABEL: @kernel(
// IR: [[BLOCK:%[^ ]+]] = phi ptr {{.*}}null
// IR: call {{.*}}@malloc(i64 {{.*}}48000063)
// IR: and i64 {{.*}}, 63
// IR: call void @free(ptr {{.*}}[[BLOCK]])
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(double *restrict A, double *restrict B) {
  for (int i = 0; i < 2000; i++) {
    for (int j = 0; j < 3000; j++)
      B[j] = i + j; // S
    A[i] = B[i];    // T
  }
}

int main(void) {
  double *A = doubles(2000), *B = doubles(3000);
  kernel(A, B);
  show(A, 2000), show(B, 3000);
}
