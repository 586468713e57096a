// Lifetime and debug markers change nothing: the model is the same without them. The two local
// arrays could share a stack slot in the original, but not in loops that have no markers.
// RUN: %model | grep -E 'statement|read|write' | sed 's/-> [a-z0-9_]*\[/[/' > %t.with
// RUN: %frontend %s -g0 -Xclang -disable-lifetime-markers \
// RUN:   | %opt -passes='mem2reg,print<orthant>' -orthant-only=kernel -disable-output 2>&1 \
// RUN:   | grep -E 'statement|read|write' | sed 's/-> [a-z0-9_]*\[/[/' | diff %t.with -
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// RUN: %same_output %s --options 'force;only=kernel;expand=off' | %check_trace
// CHECK: kernel: optimized
#include "case.h"

KERNEL void kernel(long n, double A[][64]) {
  for (long i = 0; i < n; i++) {
    {
      double first[64];
      for (int j = 0; j < 64; j++)
        first[j] = A[i][j] * 2;
      for (int j = 0; j < 64; j++)
        A[i][j] += first[63 - j];
    }
    double second[64];
    for (int j = 0; j < 64; j++)
      second[j] = A[i][j] / 3;
    for (int j = 0; j < 64; j++)
      A[i][j] -= second[63 - j];
  }
}

int main(void) {
  double *A = doubles(23 * 64);
  kernel(23, (void *)A);
  show(A, 23 * 64);
}
