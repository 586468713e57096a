// A loop that is split and still cannot be modelled is put back as it was.
// RUN: %frontend %s | opt -passes=mem2reg -S -o %t.ll && opt -S < %t.ll > %t.before
// RUN: %opt -passes='orthant<force>' -S < %t.ll 2>&1 | diff %t.before -
// RUN: %opt -passes='orthant<force>' -pass-remarks-missed=orthant -disable-output %t.ll 2>&1 | FileCheck %s
// CHECK: a subscript that depends on data
// CHECK-NOT: remark
void kernel(int n, int m, const long *to, double *A, const double *B) {
  for (int t = 0; t < n; t++)
    A[to[t]] = B[t / m];
}
