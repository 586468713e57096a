// The new loop ends at its `!=` bound, however far away the other exit is. A call that starts past
// the bound runs the original.
// RUN: %frontend %s | %opt -passes='mem2reg,orthant<force;only=kernel;trace>' -S -o %t.ll
// RUN: clang %t.ll -lm -o %t && timeout 60 %t > %t.out 2> %t.log
// RUN: %frontend %s | clang -x ir - -lm -o %t.plain && %t.plain | diff - %t.out
// RUN: FileCheck %s < %t.log
// CHECK: kernel: optimized
// CHECK-NEXT: kernel: original
#include "case.h"

void kernel(long n, unsigned long limit, long m, double *A) {
  for (long i = 2; i != n; i++) {
    if ((unsigned long)i >= limit)
      return;
    for (long j = 0; j < m; j++)
      A[j] = A[j] * 0.5 + i;
  }
}

int main(void) {
  double *A = doubles(40);
  kernel(6, 1ul << 39, 40, A);
  kernel(0, 9, 40, A);
  show(A, 40);
}
