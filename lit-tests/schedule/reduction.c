// An integer sum may be reordered; a floating-point sum only under reassociation.
// RUN: %same_output %s -DT=unsigned | FileCheck %s --check-prefixes=FREE,RAN
// RUN: %same_output %s -DT=double | FileCheck %s --check-prefix=BOUND
// RUN: %clang -O3 -g -DT=double -ffast-math -Rpass=orthant -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FREE
// FREE: reordered the loops to (i, j)
// RAN: kernel: optimized
// BOUND: left as is
// BOUND-NOT: optimized
#include "case.h"

KERNEL T kernel(int n, int m, const T *A) {
  T sum = 0;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sum += A[i * m + j];
  return sum;
}

int main(void) {
  static T A[1501 * 2267];
  for (int i = 0; i < 1501 * 2267; i++)
    A[i] = (T)(i * 2654435761u) / 7;
  printf("%a\n", (double)kernel(opaque(1501), opaque(2267), A));
}
