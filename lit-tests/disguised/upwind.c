// Data picks one of two affine addresses. Vectors load under masks, so the other one need not exist.
// REQUIRES: fma
// RUN: %same_output %s -march=native --options only=kernel | %check_trace
// RUN: %forced -march=native --ssa | %check_trace
// RUN: %clang -O3 -march=haswell -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// CHECK: remark: {{.*}}do not overlap
// CHECK: kernel: optimized
// CHECK: kernel: original
// IR-LABEL: define internal {{.*}}@kernel.orthant(
// IR: @llvm.masked.load
#include "case.h"
#include <string.h>
#include <sys/mman.h>

KERNEL void kernel(int n, int m, const double *wind, const double *q, const double *width, double *flux) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int from, far;
      if (wind[i * m + j] > 0)
        from = j - 1, far = j;
      else
        from = j + 1, far = j + 1;
      double value = q[i * m + from], slope = 0;
      if (value > 5)
        slope = value / width[far];
      flux[i * m + j] += value * (slope + 1);
    }
}

int main(void) {
  enum { N = 128, M = 256, BYTES = N * M * sizeof(double), PAGE = 4096 };
  char *block = mmap(0, BYTES + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(block + PAGE, BYTES, PROT_READ | PROT_WRITE);
  double *q = memcpy(block + PAGE, doubles(N * M), BYTES), *wind = doubles(N * M), *flux = doubles(N * M);
  for (int k = 0; k < N * M; k++)
    wind[k] -= 8;
  wind[0] = -1, wind[N * M - 1] = 1;
  kernel(opaque(N), opaque(M), wind, q, doubles(M + 1), flux);
  kernel(opaque(N), opaque(M), wind, flux, doubles(M + 1), flux);
  show(flux, N * M);
}
