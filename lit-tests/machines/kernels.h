// A product, a recurrence across rows, and a loop that ends on data.
#include "case.h"

KERNEL void kernel_product(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}

KERNEL double kernel_columns(int n, double *A) {
  double last = 0;
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++)
      last = A[i * n + j] += 0.3 * A[(i - 1) * n + j];
  return last;
}

KERNEL void kernel_roots(int n, const float *a, float *root) {
  for (int p = 0; p < n; p++) {
    float x = a[p] + 1;
    for (int it = 0; it < 50 && x * x - a[p] > 1e-4f; it++)
      x = (x + a[p] / x) / 2;
    root[p] = x;
  }
}

int main(void) {
  int n = opaque(131);
  double *C = doubles(n * n);
  kernel_product(n, doubles(n * n), doubles(n * n), C), show(C, n * n);
  printf("%a\n", kernel_columns(n, C)), show(C, n * n);
  static float a[2001], root[2002];
  for (int p = 0; p < 2001; p++)
    a[p] = p * p % 997;
  kernel_roots(opaque(2001), a, root), show((double *)root, 1001);
}
