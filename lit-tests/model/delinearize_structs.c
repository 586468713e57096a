// The fields of an array of structs are different cells, so nothing flows between them.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// RUN: %forced | %check_trace
// RUN: %forced --ssa | %check_trace
// MODEL: array P[*][3*m] of 8 bytes
// MODEL: read { S0[i0, i1] -> P[i0, 2 + 3i1] }
// MODEL: write { S0[i0, i1] -> P[i0, 3i1] }
// MODEL-NOT: flow on
// CHECK: kernel: optimized
#include "case.h"

struct point {
  double x, y, z;
};

KERNEL void kernel(int n, int m, struct point *P) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      P[i * m + j].x = P[i * m + j].z * 2;
}

int main(void) {
  double *P = doubles(3 * 11 * 13);
  kernel(11, 13, (struct point *)P);
  show(P, 3 * 11 * 13);
}
