// Past 100 pairs of arrays, the guard sorts their ranges and compares neighbours. Arrays may touch,
// and those that are only read may overlap; an overlap with a written one fails.
// RUN: %same_output %s --options 'force;only=kernel;profile' | FileCheck %s
// CHECK-COUNT-2: kernel: optimized
// CHECK-NEXT: kernel: original
// CHECK-NEXT: kernel: original
// CHECK: 2 failed the check that written arrays overlap nothing
#include "case.h"

#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9)
#define PARAMETERS(k) , double *out##k, const double *in##k
#define ARGUMENTS(k) , pool + at[k], pool + at[10 + k]
#define UPDATE(k) out##k[i * n + j] += in##k[i * n + j];

KERNEL void kernel(long n EACH(PARAMETERS)) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      EACH(UPDATE)
    }
}

// Lays the arrays end to end in a shuffled order, and then moves one to `offset` from another.
static void run(int moved, int other, long offset) {
  long n = opaque(20), at[20];
  double *pool = doubles(21 * n * n);
  for (int k = 0; k < 20; k++)
    at[k] = k * 7 % 20 * n * n;
  at[moved] = at[other] + offset;
  kernel(n EACH(ARGUMENTS));
  show(pool, 21 * n * n);
}

int main(void) {
  run(0, 0, 0);
  run(12, 17, 0);  // Two inputs are the same.
  run(3, 17, 399); // The last cell of an input is the first of an output.
  run(9, 2, 0);    // Two outputs are the same.
}
