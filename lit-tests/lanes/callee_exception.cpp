// A callee that may throw runs in lanes as long as it does not. If it does, the original runs.
// RUN: %native | %check_trace
// CHECK: remark: inlined the calls, ran i in {{[0-9]+}} lanes
// CHECK: kernel: optimized
// CHECK: kernel: original
#include <cstdio>

[[gnu::noinline]] static double shape(double x) {
  if (x < 0)
    throw 1;
  return (x * x + 1) / (x * 3 + 2);
}

extern "C" [[gnu::noinline]] void kernel(long n, const double *A, double *B) {
  for (long i = 0; i < n; i++)
    B[i] = shape(A[i]);
}

int main(int count, char **) {
  for (int negative : (int[]){-1, 21}) {
    double A[45], B[45] = {};
    for (int i = 0; i < 45; i++)
      A[i] = i == negative ? -1 : i;
    try {
      kernel(44 + count, A, B);
    } catch (int) {
      puts("caught");
    }
    for (double each : B)
      printf("%a\n", each);
  }
}
