// With a profile, remarks carry the count of the busiest loop, and the index goes by it.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang -O1 -I%S/../support -fprofile-instr-generate %s -o train && env LLVM_PROFILE_FILE=raw ./train
// RUN: llvm-profdata merge raw -o profile
// RUN: env ORTHANT_OPTIONS=report=pages %clang -O3 -g -fprofile-instr-use=profile -c %s \
// RUN:   -Rpass=orthant -Rpass-missed=orthant -fdiagnostics-show-hotness -fdiagnostics-hotness-threshold=100000 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark
// RUN: FileCheck %s --check-prefix=INDEX < pages/index.html
// CHECK: remark: reordered {{.*}}(hotness: {{[0-9][0-9][0-9][0-9][0-9][0-9]}})
// INDEX: <small>often</small>
// INDEX: <small>seldom</small>
#include "case.h"

KERNEL void seldom(int n, const double *A, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * A[k * n + j];
}

KERNEL void often(int n, double *A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] += 1;
}

int main(void) {
  static double A[600 * 600], C[40 * 40];
  seldom(opaque(40), A, C), often(opaque(600), A);
}
