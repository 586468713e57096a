// The clock is read only where it was asked for, exists, and cannot change a result.
// DEFINE: %{ir} = %clang -O3 -mllvm -orthant-only=kernel -S -emit-llvm %s -o -
// DEFINE: %{untimed} = FileCheck %s --implicit-check-not=llvm.readcyclecounter
// RUN: %{ir} | FileCheck %s --check-prefixes=CHECK,TIMED
// RUN: %{ir} -mllvm -orthant-choose=model | %{untimed}
// RUN: %{ir} -ffast-math | %{untimed}
// RUN: %{ir} -march=haswell -ffp-contract=fast | %{untimed}
// RUN: %{ir} -mllvm -orthant-self-check | %{untimed}
// RUN: %{ir} --target=aarch64-linux-gnu -ffp-contract=off | %{untimed}
// CHECK: @orthant.formula
// TIMED: call i64 @llvm.readcyclecounter
void kernel(int n, double *A, const double *B) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] += 3 * B[i * n + j];
}
