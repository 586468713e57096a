// Wherever the budget runs out, the function is as it was, with a remark and no other output.
// RUN: %frontend %s | opt -passes=mem2reg -S -o %t.ll && opt -S < %t.ll > %t.before
// RUN: for budget in 1 10 100 1000 3000; do \
// RUN:   %opt -passes="orthant<force;budget=$budget>" -S < %t.ll 2>&1 | diff %t.before - || exit 1; \
// RUN:   %opt -passes="orthant<force;budget=$budget>" -pass-remarks-missed=orthant -disable-output %t.ll 2>&1 \
// RUN:     | FileCheck %s || exit 1; \
// RUN: done
// RUN: %opt -passes='orthant<force>' -S -o %t.after < %t.ll && not cmp -s %t.before %t.after
// CHECK: the analysis ran out of its operation budget; raise the option 'budget'
void kernel(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++)
        C[i * n + j] += A[i * p + k] * B[k * n + j];
}
