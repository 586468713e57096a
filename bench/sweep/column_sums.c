// The sum of each column, in single precision.
#include "sweep.h"

NOINLINE void kernel(int m, int n, const float *A, float *sums) {
  for (int j = 0; j < n; j++) {
    float sum = 0;
    for (int i = 0; i < m; i++)
      sum += A[i * n + j];
    sums[j] = sum;
  }
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1);
  float *A = floats(m * n), *sums = floats(n);
  TIME(kernel(m, n, A, sums), sums, n);
}
