// The scratch row is used in a good order as it is, so by default nothing is allocated.
// RUN: %clang -O3 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=malloc
// CHECK: @kernel
void kernel(long n, long m, double *A, double *row) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < m; j++)
      row[j] = A[i * m + j] * 2;
    for (long j = 0; j < m; j++)
      A[i * m + j] += row[m - 1 - j];
  }
}
