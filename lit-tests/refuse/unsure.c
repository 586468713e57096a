// What the guard could not decide is refused, and the module stays exactly as it was.
// RUN: %frontend %s | opt -passes=mem2reg -S -o %t.ll && opt -S < %t.ll > %t.before
// RUN: %opt -passes='orthant<force>' -S < %t.ll 2>&1 | diff %t.before -
// RUN: %opt -passes='orthant<force>' -pass-remarks-missed=orthant -disable-output %t.ll 2>&1 | FileCheck %s
#include <math.h>
#include <stdlib.h>

// CHECK: a size or pointer is loaded only for some data
void loaded_for_some(int n, double **restrict where, const double *restrict test) {
  for (int i = 0; i < n; i++)
    if (test[i] > 0)
      (*where)[i] = 1;
}

// CHECK: a math call may set errno, which 'table' may point to
void errno_unknown(int n, double *restrict A, const long *restrict key, const int *table) {
  for (int i = 0; i < n; i++)
    A[i] = log(table[(long)A[i]]);
}

// CHECK: a loop has no affine bound
void squares(long n, double *A) {
  for (long i = 0; i * i < n; i++)
    A[i] = 1;
}

// CHECK: the nest frees memory
void frees(int n, void **A) {
  for (int i = 0; i < n; i++)
    free(A[i]);
}
