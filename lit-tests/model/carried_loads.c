// Loads that GVN carries from one iteration to the next in PHIs are array reads again.
// RUN: clang -O3 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -I%S/../support -g -S -emit-llvm \
// RUN:   %s -o %t.in.ll && FileCheck %s --check-prefix=INPUT < %t.in.ll
// RUN: %opt -passes='print<orthant>' -orthant-only=kernel -disable-output %t.in.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// INPUT-LABEL: @kernel
// INPUT: phi double
// INPUT: ret void
// MODEL-NOT: array {{[^AB]}}
// MODEL-DAG: read { S0[i0, i1] -> B[i0, i1] }
// MODEL-DAG: read { S0[i0, i1] -> B[i0, 1 + i1] }
// MODEL-DAG: read { S0[i0, i1] -> B[i0, 2 + i1] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, long m, double A[restrict][m], double B[restrict][m]) {
  for (long i = 0; i < n; i++)
    for (long j = 1; j < m - 1; j++)
      A[i][j] = B[i][j - 1] + B[i][j] + B[i][j + 1];
}

int main(void) {
  double *A = doubles(23 * 41);
  kernel(23, 41, (void *)A, (void *)doubles(23 * 41));
  show(A, 23 * 41);
}
