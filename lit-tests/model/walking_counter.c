// A counter that an inner loop advances has a closed form, unless some rows do not advance it.
// RUN: %same_output %s --options force --ssa | FileCheck %s --check-prefixes=CHECK,UNEVEN
// RUN: %same_output %s --options force | FileCheck %s
#include "case.h"

KERNEL long kernel(int n, int m, double *A, const double *B) {
  long at = 0;
  for (int i = 0; i < n; i++) { // CHECK: c:[[@LINE]]:{{.*}}runs if
    for (int j = 0; j < m; j++)
      A[at++] += B[j * n + i];
    at += 2;
  }
  return at;
}

KERNEL long uneven(int n, int m, double *A, const double *B) {
  long at = 0;
  for (int i = 0; i < n; i++) { // UNEVEN: c:[[@LINE]]:{{.*}}changes unevenly
    for (int j = 0; j < m; j++)
      A[at + j] += B[j * n + i];
    if (i % 3)
      at += m;
  }
  return at;
}

KERNEL long on_data(int n, int m, double *A, const double *B) {
  long at = 0;
  for (int i = 0; i < n; i++) { // UNEVEN: c:[[@LINE]]:{{.*}}changes unevenly
    for (int j = 0; j < m; j++)
      A[at + j] += B[j * n + i];
    if (B[i] > 8)
      at += m;
  }
  return at;
}

// CHECK: kernel: optimized
int main(void) {
  double *A = doubles(1000), *B = doubles(1000);
  for (int m = 19; m > -20; m -= 19) {
    printf("%ld\n", kernel(23, m, A, B));
    printf("%ld\n", uneven(23, m, A, B));
    printf("%ld\n", on_data(23, m, A, B));
    show(A, 1000);
  }
}
