// A freestanding build never allocates.
// RUN: %clang -O3 -ffreestanding -mllvm -orthant-force -mllvm -orthant-expand=maximal \
// RUN:   -Rpass-missed=orthant -S -emit-llvm %s -o - 2>&1 | FileCheck %s --implicit-check-not=@malloc
// RUN: %clang -O3 -ffreestanding -S -emit-llvm %s -o - | not grep @malloc
// CHECK: the new loops need heap memory, which a freestanding build does not have
void kernel(long n, long m, double *A, double *scratch) {
  for (long j = 0; j < m; j++) {
    for (long i = 0; i < n; i++)
      scratch[i] = A[i * m + j] * 0.5;
    for (long i = 0; i < n; i++)
      A[i * m + j] -= scratch[n - 1 - i];
  }
}
