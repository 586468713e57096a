// Tracing the accesses of a long statement calls no isl function, but counts against the budget.
// RUN: %clang -O2 -mllvm -orthant-force -mllvm -orthant-budget=14000 -Rpass-missed=orthant -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: the analysis ran out of its operation budget
// RUN: %clang -O2 -mllvm -orthant-force -Rpass=orthant -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ENOUGH
// ENOUGH: regenerated
#define STEP x = (x ^ y) * 3 + (x >> 2), y = y * x + (y >> 3), A[i] = x, x += B[i];
#define FOUR STEP STEP STEP STEP
#define SIXTEEN FOUR FOUR FOUR FOUR

void kernel(int n, unsigned *restrict A, unsigned *restrict B) {
  for (int i = 0; i < n; i++) {
    unsigned x = i, y = 1;
    SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN
  }
}
