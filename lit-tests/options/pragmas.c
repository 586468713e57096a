// A loop with a pragma is the user's to schedule, even under `force`.
// DEFINE: %{remarks} = %clang -O3 -mllvm -orthant-force -Rpass=orthant -Rpass-missed=orthant -c %s -o %t.o
// RUN: for pragma in 'clang loop vectorize(enable)' 'clang loop vectorize(disable)' \
// RUN:     'clang loop vectorize_width(4)' 'clang loop interleave_count(2)' 'unroll 4' nounroll \
// RUN:     'clang loop distribute(enable)' 'clang loop pipeline(disable)' 'omp simd'; do \
// RUN:   %{remarks} -fopenmp-simd -DPRAGMA="\"$pragma\"" 2>&1 \
// RUN:     | FileCheck %s --implicit-check-not=-Rpass=orthant || exit; \
// RUN: done
// CHECK: left as is: a loop pragma

// RUN: %{remarks} 2>&1 | FileCheck %s --check-prefix=FREE --implicit-check-not='left as is'
// The flag puts the hint of `#pragma nounroll` on every loop, and says nothing about any one.
// RUN: %{remarks} -fno-unroll-loops 2>&1 | FileCheck %s --check-prefix=FREE --implicit-check-not='left as is'
// FREE: -Rpass=orthant

void kernel(int n, const double *restrict A, double *restrict B) {
  for (int i = 0; i < n; i++)
#ifdef PRAGMA
    _Pragma(PRAGMA)
#endif
    for (int j = 0; j < n; j++)
      B[i * n + j] += A[i * n + j];
}
