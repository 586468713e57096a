// After the swap, the test on `r` does not change in the innermost loop, and is taken out of it.
// No masked load remains, which would be slow on the array that is never touched.
// RUN: %forced -march=x86-64-v3 | %check_trace
// RUN: ORTHANT_OPTIONS='force;only=kernel' %clang -O3 -march=x86-64-v3 -S -emit-llvm -o - %s \
// RUN:   | FileCheck %s --check-prefix=IR --implicit-check-not=llvm.masked
// CHECK-COUNT-2: kernel: optimized
// IR: define {{.*}}@kernel.orthant(
// IR: sub <8 x i32>
#include "case.h"

KERNEL void kernel(size_t n, size_t m, size_t window, const unsigned *restrict in,
                   const unsigned *restrict old, unsigned *restrict out) {
  for (size_t c = 0; c < m; c++) {
    unsigned sum = 0;
    for (size_t r = 0; r < n; r++) {
      sum += in[r * m + c];
      if (r >= window)
        sum -= old[(r - window) * m + c];
      out[r * m + c] = sum;
    }
  }
}

int main(void) {
  unsigned *in = (unsigned *)doubles(2000), *out = (unsigned *)doubles(2000);
  kernel(opaque(50), opaque(80), opaque(7), in, in + 80, out), show((double *)out, 2000);
  kernel(opaque(50), opaque(80), opaque(50), in, 0, out), show((double *)out, 2000);
}
