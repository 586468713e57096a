// Following the advice lifts the refusal.
// DEFINE: %{remarks} = %clang -O3 -g -march=x86-64-v3 -Rpass=orthant -Rpass-missed=orthant -c %s -o %t.o
// RUN: %{remarks} 2>&1 | FileCheck %s
// RUN: %{remarks} -DDEFINED -DRESTRICT=restrict 2>&1 | FileCheck %s --check-prefix=LIFTED
// RUN: %{remarks} -DCONST='__attribute__((const))' -DRESTRICT=restrict 2>&1 | FileCheck %s --check-prefix=LIFTED
// CHECK: the call to 'damp' may write memory; move it out of the nest, or define it in this file, or mark it const if
// CHECK: prevents a check; declare them restrict
// CHECK: the call to 'puts' may write memory; move it out of the nest [
// LIFTED-NOT: 'damp'
// LIFTED-NOT: prevents a check
// LIFTED: the call to 'puts'
#include <stdio.h>
#ifndef CONST
#define CONST
#endif
#ifndef RESTRICT
#define RESTRICT
#endif

CONST double damp(double);
#ifdef DEFINED
double damp(double x) { return x / 2; }
#endif

void columns(int n, double *A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] = damp(A[i * n + j]);
}

void scatter(int n, const long *RESTRICT at, long *RESTRICT out) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[at[i * n + j]] = i;
}

void chatty(int n, double *A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] = puts("");
}
