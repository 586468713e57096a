// The extent of the expanded array is an affine function of a product of sizes.
// RUN: %frontend %s | %opt -passes='mem2reg,orthant<force;only=kernel;expand=maximal;trace>' \
// RUN:   -pass-remarks=orthant -pass-remarks-missed=orthant -o %t.bc 2> %t.log
// RUN: clang %t.bc -lm -o %t && %t > %t.out 2>> %t.log
// RUN: %frontend %s | clang -x ir - -lm -o %t.plain && %t.plain | diff - %t.out
// RUN: FileCheck %s --implicit-check-not='internal error' < %t.log
// CHECK: remark: {{.*}}expanded
// CHECK: kernel: optimized
#include "case.h"

void kernel(int row, int step, double *sum) {
  for (int k = 0; k <= 3; k++)
    if (row * step + k)
      *sum = k;
}

int main(void) {
  double *sums = doubles(8);
  for (int step = -5; step < 3; step++)
    kernel(1, step, sums + step + 5);
  show(sums, 8);
}
