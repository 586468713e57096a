// Under -ffast-math LLVM vectorizes all the sums of a hand-unrolled product, so the estimate must
// not take them for scalar code. The rotated loop over the rows has one piece, which keeps the
// tiles within the budget.
// RUN: ORTHANT_LOG=debug %clang -O3 -march=haswell -ffast-math -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=budget
// CHECK: {{ [0-3]\.[0-9]+}} times as fast {{.*}}Large: {{.*}}lanes
void kernel(int rows, int outs, int ins, const float *x, const float *w, float *y) {
  for (int r = 0; r < rows; r += 8)
    for (int o = 0; o < outs; o++) {
      float sums[8] = {0};
      for (int k = 0; k < ins; k++)
        for (int l = 0; l < 8; l++)
          sums[l] += x[(r + l) * ins + k] * w[o * ins + k];
      for (int l = 0; l < 8; l++)
        y[(r + l) * outs + o] = sums[l];
    }
}
