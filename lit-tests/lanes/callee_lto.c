// At link time, a callee from another file runs in lanes.
// REQUIRES: llvm-21+
// RUN: clang -O3 -march=native -flto -fuse-ld=lld -I%S/../support %s %S/Inputs/settle.c -o %t.plain
// RUN: ORTHANT_OPTIONS='force;trace;only=kernel' clang -O3 -march=native -flto -fuse-ld=lld \
// RUN:   -Wl,--load-pass-plugin=%plugin -I%S/../support %s %S/Inputs/settle.c -o %t.ours
// RUN: %t.plain > %t.expected && %t.ours 2> %t.trace | diff - %t.expected
// RUN: %check_trace < %t.trace
// CHECK: kernel: optimized
#include "case.h"

double settle(double square);

KERNEL void kernel(long n, double *A) {
  for (long i = 0; i < n; i++)
    A[i] = settle(A[i]);
}

int main(void) {
  double *A = doubles(45);
  kernel(opaque(45), A), show(A, 45);
}
