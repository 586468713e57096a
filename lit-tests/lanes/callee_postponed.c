// A compile for full LTO leaves the loops around a call into another file to the link's vectorizer.
// REQUIRES: llvm-20+
// DEFINE: %{ir} = env -u ORTHANT_LANES_FIRST %clang -O3 -march=x86-64-v3 -flto -S -emit-llvm -o - %s
// RUN: %{ir} | FileCheck %s --implicit-check-not='x double>' --implicit-check-not=disable_nonforced
// RUN: ORTHANT_OPTIONS=skip=kernel %{ir} | FileCheck %s --check-prefix=VECTOR
// RUN: env -u ORTHANT_LANES_FIRST %clang -O3 -march=x86-64-v3 -flto -fuse-ld=lld -shared -fPIC -o %t.so %s
// RUN: llvm-objdump -d %t.so | FileCheck %s --check-prefix=LINKED
// CHECK: define {{.*}}@kernel
// VECTOR: <4 x double>
// LINKED: vmulpd {{.*}}ymm
void abroad(double *);

void kernel(long n, long m, double *A) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < m; j++)
      A[j] *= 3;
    abroad(A);
  }
}
