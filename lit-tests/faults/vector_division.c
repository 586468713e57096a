// Loop bounds come from a division of vectors, which is no integer arithmetic to the model.
// RUN: %same_output %s | FileCheck %s
// CHECK: orthant: {{.*}}: optimized
#include <stdio.h>
typedef int v4 __attribute__((vector_size(16)));
void kernel(int n, v4 size, v4 tile, float *restrict A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] += 1;
  v4 count = size / tile;
  for (int j = 0; j < count[0]; j++)
    for (int i = 0; i < count[1]; i++)
      A[i * n + j] *= 2;
}
float A[100 * 100];
int main(void) {
  volatile int one = 1;
  int c = one;
  kernel(100 * c, (v4){200, 200, 1, 1}, (v4){2, 2, 1, 1} * c, A);
  printf("%g\n", A[7]);
}
