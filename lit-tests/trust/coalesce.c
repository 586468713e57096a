// isl 0.27 on its own crashes while it coalesces the dependences of this nest.
// RUN: env ORTHANT_OPTIONS='force;expand=maximal' %clang -O2 -ffp-contract=off -march=haswell -Rpass=orthant -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: expanded
struct pair {
  float x, y;
};

void kernel(int n0, int n1, int n2, struct pair *A) {
  for (int i = 0; i < n0; i++)
    for (int j = i + 2; j < (n1 - 1 < i + 4 ? n1 - 1 : i + 4); j++)
      for (int k = n2 - 2; k >= 0; k--)
        A[(k * 48 + i) * n1 + j].y += __builtin_fabsf(A[(j * 48 + k + 1) * n1 + i + 1].y) +
                                      A[(j * 48 + k) * n1 + i + 2].y;
}
