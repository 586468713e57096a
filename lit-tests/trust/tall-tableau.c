// Scalars in deep loops of constant length give the scheduler tall tableaus. Scanning their rows
// counts against the budget; without that, this nest would fit the budget below.
// The lengths stay below 32, since longer ones become parameters.
// RUN: %frontend %s | opt -passes=mem2reg -S -o %t.ll
// RUN: env ORTHANT_LOG=info %opt -passes='orthant<force;budget=500000>' -disable-output %t.ll 2>&1 | FileCheck %s
// CHECK: the analysis ran out of its operation budget
// RUN: %opt -passes='orthant<force>' -pass-remarks=orthant -disable-output %t.ll 2>&1 | FileCheck %s --check-prefix=ENOUGH
// ENOUGH: remark:
void kernel(unsigned *restrict A, unsigned *restrict S) {
  for (int a = 0; a < 26; a++)
    for (int b = 0; b < 27; b++)
      for (int c = 0; c < 28; c++) {
        for (int d = 0; d < 29; d++)
          S[0] = S[0] * 3 + A[d];
        for (int d = 0; d < 31; d++)
          A[d] = A[d] * S[0] + 1;
      }
}
