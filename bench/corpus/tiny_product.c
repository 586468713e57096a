// Millions of calls on matrices of 2 to 5 rows: guards, tiles and buffers must cost nothing here.
#include "../bench.h"

NOINLINE void kernel(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += A[i * n + k] * B[k * n + j];
      C[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  int calls = SIZE(8000000, 9), least = SIZE(2, 2);
  double *A = NEW(double, 25), *B = NEW(double, 25), *C = NEW(double, 25);
  fill_double(A, 25, 0, 1), fill_double(B, 25, 0, 1);
  double start = now();
  for (int call = 0; call < calls; call++)
    kernel(least + call % 4, A, B, C);
  report(C, 25 * sizeof *C, now() - start);
}
