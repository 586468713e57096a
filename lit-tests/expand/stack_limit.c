// A buffer of constant size is on the stack up to 8 KiB, and on the heap past that.
// DEFINE: %{build} = %opt -passes='mem2reg,orthant<force;expand=maximal>' -S
// RUN: %frontend %s -DROWS=32 | %{build} | FileCheck %s --check-prefix=STACK --implicit-check-not=malloc
// RUN: %frontend %s -DROWS=33 | %{build} | FileCheck %s --check-prefix=HEAP --implicit-check-not='alloca ['
// STACK: alloca [8192 x i8]
// HEAP: @malloc(
void kernel(double *restrict A, double *restrict B) {
  for (int i = 0; i < ROWS; i++) {
    for (int j = 0; j < 32; j++)
      B[j] = i + j;
    A[i] = B[i % 32];
  }
}
