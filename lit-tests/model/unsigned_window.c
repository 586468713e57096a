// A window test in each unsigned predicate; i = -1 wraps and fails it. Nothing is assumed.
// DEFINE: %{test} =
// DEFINE: %{check} = %frontend %s '-DTEST=%{test}' \
// DEFINE:   | %opt -passes='mem2reg,print<orthant>' -orthant-only=kernel -disable-output 2>&1 \
// DEFINE:   | FileCheck %s --check-prefix=MODEL --implicit-check-not=assumed \
// DEFINE:   && %forced '-DTEST=%{test}' --ssa | %check_trace
// REDEFINE: %{test} = u < 64
// RUN: %{check}
// RUN: %forced '-DTEST=%{test}' | %check_trace
// REDEFINE: %{test} = u <= 63
// RUN: %{check}
// REDEFINE: %{test} = 64 > u
// RUN: %{check}
// REDEFINE: %{test} = 63 >= u
// RUN: %{check}
// MODEL: statement { S0[i0] : 0 < i0 <= 64 }
// MODEL: write { S0[i0] -> A[-1 + i0] }
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(double *A) {
  for (int i = -1; i < 65; i++) {
    unsigned u = i;
    if (TEST)
      A[i] += 1;
  }
}

int main(void) {
  double *A = doubles(70);
  kernel(A + 2);
  show(A, 70);
}
