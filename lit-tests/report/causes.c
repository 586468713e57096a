// A remark names the dependence that forbids a better order, and asking for it changes no code.
// RUN: %clang -O3 -g -Rpass-missed=orthant -S %s -o %t.asked 2>&1 | FileCheck %s
// RUN: %clang -O3 -g -S %s -o - | diff - %t.asked
double sum(int n, const double *A) {
  double total = 0;
  // CHECK: causes.c:[[@LINE+1]]:3: remark: left as is: a dependence on 'total' between iterations of line [[@LINE+3]] forbids
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      total += A[i * n + j];
  return total;
}
