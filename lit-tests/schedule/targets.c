// Register tiles fit the vector width and the number of registers; options override the tiles.
// RUN: %clang -O3 -march=x86-64 -S -emit-llvm %s -o - | FileCheck %s -DLANES=2
// RUN: %clang -O3 -march=haswell -S -emit-llvm %s -o - | FileCheck %s -DLANES=4
// RUN: %clang -O3 -march=skylake-avx512 -S -emit-llvm %s -o - | FileCheck %s -DLANES=8 --check-prefixes=CHECK,MANY
// RUN: %clang -O3 --target=aarch64-linux-gnu -S -emit-llvm %s -o - | FileCheck %s -DLANES=2 --check-prefixes=CHECK,MANY
// CHECK-COUNT-12: call <[[LANES]] x double> @llvm.fmuladd
// MANY-COUNT-12: call <[[LANES]] x double> @llvm.fmuladd
// RUN: %clang -O3 -march=skylake-avx512 -S %s -o - | FileCheck %s --check-prefix=ZMM
// ZMM: vfmadd{{.*}}zmm
//
// RUN: %frontend %s > %t.ll
// RUN: %opt -passes='mem2reg,print<orthant>' -disable-output -orthant-tile=48 %t.ll 2>&1 | FileCheck %s --check-prefix=TILE
// TILE: schedule: [i2]/48 [i1]/48
// RUN: %opt -passes='mem2reg,print<orthant>' -disable-output -orthant-l1-bytes=8192 -orthant-l2-bytes=65536 -orthant-l3-bytes=262144 %t.ll 2>&1 | FileCheck %s --check-prefix=CACHES
// CACHES: schedule: [i2]/64 [i1]/64
void kernel(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}
