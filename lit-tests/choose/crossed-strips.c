// A strip over the rows of the first product and the columns of the second would leave hardly any
// of their common register tiles full. With a known size, it looks cheap for the storage it saves.
// RUN: ORTHANT_LOG=debug %clang -O3 -march=skylake-avx512 -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=/384
// CHECK: packed{{.*}}jam{{.*}}lanes
enum { N = 980 };
void kernel(double *restrict A) {
  for (int i = 0; i < N; i++) {
    for (int j = i; j < N; j++) {
      double sum = 0;
      for (int k = 0; k < i; k++)
        sum += A[i * N + k] * A[k * N + j];
      A[i * N + j] -= sum;
    }
    for (int j = i + 1; j < N; j++) {
      double sum = 0;
      for (int k = 0; k < i; k++)
        sum += A[j * N + k] * A[k * N + i];
      A[j * N + i] = (A[j * N + i] - sum) / A[i * N + i];
    }
  }
}
