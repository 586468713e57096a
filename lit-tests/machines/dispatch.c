// A baseline build gives its own bits on every processor, in the widest vectors that each has.
// DEFINE: %{run} = %same_output %s --options 'dispatch;profile;skip=main+show+doubles'
// RUN: %{run} | FileCheck %s
// RUN: %{run} --qemu Nehalem | FileCheck %s --check-prefixes=CHECK,SSE
// RUN: %{run} --qemu Haswell | FileCheck %s --check-prefixes=CHECK,AVX2
// An operating system that does not save the registers.
// RUN: %{run} --qemu Haswell,-xsave | FileCheck %s --check-prefixes=CHECK,SSE
// RUN: %same_output %s --options 'dispatch;self-check;skip=main+show+doubles' | grep 'product: optimized'
// CHECK: remark: {{.*}}dispatched to AVX-512 and AVX2
// CHECK: kernel_product: optimized
// CHECK-NOT: kernel_product: o
// SSE: the version for {{[a-z]+}} sizes: 1 in
// AVX2: the version for {{[a-z]+}} sizes with AVX2: 1 in

// RUN: ORTHANT_OPTIONS=dispatch %clang -O3 -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=CODE --implicit-check-not=vfmadd --implicit-check-not=indirect_function
// RUN: %clang -O3 -S %s -o - | not grep -E 'cpuid|ymm'
// CODE-DAG: xgetbv
// CODE-DAG: vmulpd {{.*}}zmm
// CODE-DAG: vmulpd {{.*}}ymm

// Where the back end fuses whatever it can, AVX-512 would change the bits. Reordered sums would too.
// RUN: ORTHANT_OPTIONS=dispatch %clang -O3 -ffp-contract=fast -S %s -o - | not grep vfmadd
// RUN: ORTHANT_OPTIONS='dispatch;only=kernel_product' %clang -O3 -ffast-math -S %s -o - | not grep ymm
#include "kernels.h"
