// The check covers cells that are written many times, and notices a difference.
// RUN: %same_output %s --options 'force;only=kernel;self-check' -march=native | %check_trace
// RUN: ORTHANT_OPTIONS='force;only=scatter;self-check' %clang -O3 -g -Rpass=orthant -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// RUN: ORTHANT_OPTIONS='force;only=kernel;self-check' %clang -O3 -g -DLIES %s -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s --check-prefix=LIES
// CHECK: remark: ran i in {{[0-9]+}} lanes{{.*}} widened 'w'
// CHECK-NOT: not self-checked
// CHECK: kernel: optimized
// CHECK: kernel: original
// UNKNOWN: not self-checked: the written cells of 'A' are not known in advance
// LIES: self-check failed: A[0] is
#include "case.h"

#ifdef LIES
static int calls;
static double counted(double x) { return x + calls++; }
double (*volatile hidden)(double) = counted;
__attribute__((weak)) double liar(double x) { return hidden(x); }
__attribute__((const, nothrow)) double shift(double) __asm__("liar");
#else
#define shift(x) (x)
#endif

KERNEL void kernel(long n, long m, double *restrict w, double *restrict A, double *restrict also) {
  for (long i = 0; i < n; i++) {
    double x = A[i];
    for (long k = 0; k < m; k++)
      w[k] = x = x * 0.5 + k;
    for (long k = m - 1; k > 0; k--)
      w[k - 1] = x = x * 0.25 + w[k - 1];
    A[i] = shift(x);
    if (also)
      also[i] = x;
  }
}

void scatter(long n, const int *restrict at, const double *restrict x, double *restrict A) {
  for (long i = 0; i < n; i++)
    A[at[i]] += 1 / (x[i] * x[i] + 3);
}

int main(void) {
  double *A = doubles(45), *w = doubles(9);
  kernel(opaque(45), opaque(9), w, A, (double *)opaque(0)), show(A, 45), show(w, 9);
}
