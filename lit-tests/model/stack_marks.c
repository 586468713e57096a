// `const int` makes a block's array a VLA of known size, which leaves a stacksave and a
// stackrestore in the loop. They are passed over, unless the stack really changes between them.
// RUN: %same_output %s --options force | FileCheck %s
#include "case.h"

KERNEL void kernel(int rows, int len, int cols, const double *x, const double *w, double *y) {
  const int block = 4;
  // CHECK-DAG: c:[[@LINE+1]]:{{.*}}runs if
  for (int r = 0; r < rows; r += block)
    for (int u = 0; u < cols; u++) {
      double part[block];
      for (int l = 0; l < block; l++)
        part[l] = 0;
      for (int k = 0; k < len; k++)
        for (int l = 0; l < block; l++)
          part[l] += x[(r + l) * len + k] * w[u * len + k];
      for (int l = 0; l < block; l++)
        y[(r + l) * cols + u] = part[l];
    }
}

// Without its stackrestore, this loop would take 64 MB of stack.
KERNEL void in_loop(int n, int m, double *A) {
  for (int i = 0; i < n; i++) {
    double row[m]; // CHECK-DAG: c:[[@LINE]]:{{.*}}the nest allocates memory
    for (int j = 0; j < m; j++)
      row[j] = A[j] * 0.5 + i;
    for (int j = 0; j < m; j++)
      A[j] = row[m - 1 - j];
  }
}

// The first array is given back between the two nests.
KERNEL void between(int times, int m, double *A) {
  for (int t = 0; t < times; t++) {
    {
      double row[m];
      for (int j = 0; j < m; j++)
        row[j] = A[j] * 0.5 + t;
      for (int j = 0; j < m; j++)
        A[j] = row[m - 1 - j];
    }
    for (int j = 1; j < m; j++)
      A[j] = (A[j] + A[j - 1]) * 0.25;
  }
}

// CHECK-DAG: kernel: optimized
int main(void) {
  double *x = doubles(1000), *w = doubles(1000), *y = doubles(1000);
  kernel(8, 19, 13, x, w, y), show(y, 1000);
  in_loop(8000, opaque(1000), x), show(x, 1000);
  between(8000, opaque(1000), w), show(w, 1000);
}
