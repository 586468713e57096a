// Code for a target that Orthant does not know stays as it is.
// DEFINE: %{flags} =
// DEFINE: %{refused} = clang -O3 -S %{flags} %s -o %t.plain -Rpass-missed=orthant && \
// DEFINE:   %clang -O3 -S %{flags} %s -o %t.ours -Rpass-missed=orthant 2>&1 | FileCheck %s && \
// DEFINE:   diff %t.plain %t.ours
// REDEFINE: %{flags} = --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -emit-llvm
// RUN: %{refused}
// REDEFINE: %{flags} = --target=spirv64 -emit-llvm
// RUN: %{refused}
// REDEFINE: %{flags} = --target=wasm64 '-DATTR=__attribute__((export_name("mm")))'
// RUN: %{refused}
// CHECK: left as is: the target '{{.*}}' is not supported
//
// The outlined loops are exempt from instrumentation if their function is.
// RUN: %clang -O3 -S -fsanitize-coverage=trace-pc '-DATTR=__attribute__((no_sanitize("coverage")))' \
// RUN:   %s -o - | FileCheck %s --check-prefix=EXEMPT --implicit-check-not=__sanitizer_cov
// EXEMPT: kernel.orthant:
#ifndef ATTR
#define ATTR
#endif
ATTR void kernel(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}
