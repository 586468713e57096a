// Scalars in deep loops of constant length give the scheduler tall tableaus. Scanning their rows
// counts against the budget; without that, this nest would take about 340,000 operations.
// RUN: %frontend %s | opt -passes=mem2reg -S -o %t.ll
// RUN: env ORTHANT_LOG=info %opt -passes='orthant<force;budget=385000>' -disable-output %t.ll 2>&1 | FileCheck %s
// CHECK: the analysis ran out of its operation budget
// RUN: %opt -passes='orthant<force>' -pass-remarks=orthant -disable-output %t.ll 2>&1 | FileCheck %s --check-prefix=ENOUGH
// ENOUGH: remark:
void kernel(unsigned *restrict A, unsigned *restrict S) {
  for (int a = 0; a < 30; a++)
    for (int b = 0; b < 31; b++)
      for (int c = 0; c < 32; c++) {
        for (int d = 0; d < 33; d++)
          S[0] = S[0] * 3 + A[d];
        for (int d = 0; d < 35; d++)
          A[d] = A[d] * S[0] + 1;
      }
}
