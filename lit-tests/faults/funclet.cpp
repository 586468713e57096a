// In a Windows catch handler, the call of the new loops names its funclet and so reaches the assembly.
// RUN: %clangxx -O3 --target=x86_64-pc-windows-msvc -S %s -o - | FileCheck %s --check-prefix=WINDOWS
// RUN: %same_output %s -DHOST | FileCheck %s
// WINDOWS: callq {{.*}}.orthant
// CHECK: orthant: {{.*}}: optimized
void may_throw();
void kernel(int n, const double *A, double *sum) {
  try {
    may_throw();
  } catch (...) {
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        sum[j] += A[i * n + j];
  }
}

#ifdef HOST
#include <cstdio>
__attribute__((noinline)) void may_throw() { throw 1; }
double A[300 * 300], sum[300];
int main(int argc, char **) {
  for (int i = 0; i < 300 * 300; i++)
    A[i] = i % 7;
  kernel(299 + argc, A, sum);
  std::printf("%g %g\n", sum[0], sum[299]);
}
#endif
