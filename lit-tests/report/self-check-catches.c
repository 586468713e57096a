// A function that is declared const but lies once makes the two versions differ.
// RUN: clang -O2 -c %S/Inputs/liar.c -o %t.o
// RUN: env ORTHANT_OPTIONS='self-check;force' %clang -O2 -g %s %t.o -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s --check-prefix=CELL
// RUN: not --crash %t scalar 2>&1 | FileCheck %s --check-prefix=SCALAR
#include "case.h"

// Off by one in the call after the first `honest_calls`.
__attribute__((const)) int same(int value);
extern int honest_calls;

// CELL: orthant: fill ({{.*}}.c:[[@LINE+3]]): self-check failed:
// CELL-SAME: A[7][9] is 16.5 in the new loops and 17.5 in the original
KERNEL void fill(int n, double *A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] = same(i + j) + 0.5;
}

// SCALAR: orthant: total ({{.*}}): self-check failed: sum is 900 in the new loops and 901 in the original
KERNEL int total(int n) {
  int sum = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      sum += same(i + j);
  return sum;
}

int main(int argc, char **argv) {
  honest_calls = 100 + 9 * 10 + 7;
  if (argc > 1)
    return total(opaque(10));
  fill(opaque(10), doubles(100));
}
