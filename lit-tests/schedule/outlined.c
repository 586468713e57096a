// In a compiler's pipeline the new loops are a function of their own, with the source's lines and
// without gathers. The choices in its jammed rows stay conditional moves.
// RUN: %same_output %s | FileCheck %s
// CHECK: jammed
// CHECK: kernel: optimized
// RUN: %clang -O3 -g -march=skylake-avx512 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// IR: define {{.*}}@kernel(
// IR: call {{.*}}@kernel.orthant(
// IR: define internal {{.*}}@kernel.orthant({{.*}} #[[TUNING:[0-9]+]] !dbg ![[SCOPE:[0-9]+]]
// IR-NOT: masked.gather
// IR: select {{.*}}!unpredictable
// IR-NOT: masked.gather
// IR: attributes #[[TUNING]] = {{.*}}+prefer-no-gather
// IR: ![[SCOPE]] = distinct !DISubprogram(
// RUN: %frontend %s | %opt -passes='mem2reg,orthant,orthant-branchless' -S | FileCheck %s --check-prefix=NAMED
// NAMED-NOT: @kernel.orthant
// NAMED: orthant
#include "case.h"

KERNEL void kernel(int n, int m, const int *cost, int *best) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      int up = best[(i - 1) * m + j], left = best[i * m + j - 1];
      best[i * m + j] = (up < left ? up : left) + cost[i * m + j];
    }
}

int main(void) {
  static int cost[90 * 110], best[90 * 110];
  for (int at = 0; at < 90 * 110; at++)
    cost[at] = at * 37 % 101, best[at] = at % 13;
  kernel(opaque(90), opaque(110), cost, best);
  show((double *)best, 45 * 110);
}
