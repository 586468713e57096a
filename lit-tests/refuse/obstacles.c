// What cannot be modelled is refused by name and place.
// RUN: %clang -O3 -mllvm -orthant-force -Rpass-missed=orthant -fno-caret-diagnostics -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// RUN: %frontend %s | %opt -passes='mem2reg,orthant<force>' -pass-remarks-missed=orthant \
// RUN:   -disable-output 2>&1 | FileCheck %s
#include <stdlib.h>
#include <string.h>

void log_row(double *);
__attribute__((pure)) double look_up(int);

void is_volatile(int n, volatile double *A) {
  for (int i = 0; i < n; i++)
    A[i] = i; // CHECK: c:[[@LINE]]:{{.*}}a volatile access has to stay in its place
}

void is_atomic(int n, _Atomic int *A) {
  for (int i = 0; i < n; i++)
    A[i] += i; // CHECK: c:[[@LINE]]:{{.*}}an atomic access has to stay in its place
}

void writes(int n, double *A) {
  for (int i = 0; i < n; i++)
    log_row(A + i); // CHECK: c:[[@LINE]]:{{.*}}the call to 'log_row' may write memory
}

void reads(int n, double *A) {
  for (int i = 0; i < n; i++)
    A[i] = look_up(i); // CHECK: c:[[@LINE]]:{{.*}}the call to 'look_up' may read any memory
}

void indirect(int n, double *A, double (*f)(int)) {
  for (int i = 0; i < n; i++)
    A[i] = f(i); // CHECK: c:[[@LINE]]:{{.*}}an indirect call or inline assembly
}

void allocates(int n, void **A) {
  for (int i = 0; i < n; i++)
    A[i] = malloc(8); // CHECK: c:[[@LINE]]:{{.*}}the nest allocates memory
}

void picked_rows(int n, const int *which, double **A) {
  for (int i = 0; i < n; i++)
    A[which[i]][0] = i; // CHECK: c:[[@LINE]]:{{.*}}a pointer that changes in the nest
}

void searches(int n, double *A) {
  for (int i = 0; A[i] > 0; i++) // CHECK: c:[[@LINE]]:{{.*}}on a test that depends on data
    A[i] = n;
}

void scatters(int n, const long *to, double *A, const double *B) {
  for (int i = 0; i < n; i++) // CHECK: may overlap, and a subscript that depends on data
    A[to[i]] = B[i];
}

void directed(int n, double *A) {
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++) // CHECK: a loop pragma says how to treat a loop of the nest
    A[i] = i;
}
