// A pragma holds its own loop, not the nest inside it.
// RUN: %clang -O3 -Rpass=orthant -Rpass-missed=orthant -c %s -o %t.o 2>&1 | FileCheck %s

void kernel(int rounds, int n, const double *A, const double *B, double *C) {
  // CHECK-DAG: remark: left as is: a loop pragma
#pragma clang loop vectorize(disable)
  for (int round = 0; round < rounds; round++)
    // CHECK-DAG: :[[#@LINE+1]]:5: remark: {{.*}}[-Rpass=orthant]
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          C[i * n + j] += A[i * n + k] * B[k * n + j];
}
