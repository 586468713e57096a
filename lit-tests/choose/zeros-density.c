// The guard samples a test on data: dense multipliers get the register tile, sparse ones the original.
// RUN: %same_output %s --options 'choose=model;only=kernel' | %check_trace
// RUN: %same_output %s --options 'choose=model;only=kernel' -march=native | %check_trace
// CHECK: remark: {{.*}}jammed i by {{[0-9]+}}, vectorized j
// CHECK: kernel: optimized
// CHECK: kernel: original
// CHECK: kernel: optimized
#include "case.h"
#include "Inputs/skips-zeros.h"

static void run(int n, int period) {
  double *A = doubles(n * n), *B = doubles(n * n), *C = doubles(n * n);
  for (int i = 0; i < n * n; i++)
    A[i] *= i % period == 0;
  kernel(opaque(n), opaque(n), opaque(n), A, B, C);
  show(C, n * n);
}

int main(void) { run(400, 1), run(400, 997), run(400, 1); }
