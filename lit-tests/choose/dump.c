// `dump` writes a case for each modelled nest, also for one that is left as it is, and changes no code.
// RUN: rm -rf %t.cases
// RUN: env ORTHANT_OPTIONS='dump=%t.cases;tile=16' %clang -O2 -g -S -emit-llvm %s -o %t.with.ll
// RUN: env ORTHANT_OPTIONS=tile=16 %clang -O2 -g -S -emit-llvm %s -o - | diff %t.with.ll -
// RUN: ls %t.cases | FileCheck %s --check-prefix=FILES
// RUN: cat %t.cases/*columns*.ron | FileCheck %s
// FILES: columns{{.*}}.ron
// FILES-NEXT: rows{{.*}}.ron
// CHECK: options: "{{.*}}tile=16"
// CHECK: target:
// CHECK: model:
// CHECK: name: "grid"
void columns(int n, double *grid) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      grid[i * n + j] *= 2;
}

void rows(int n, double *grid) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      grid[i * n + j] *= 2;
}
