// The new loops run on AArch64, with NEON and with SVE of a fixed and of any length.
// DEFINE: %{run} = %aarch64 -ffp-contract=off --options 'force;skip=main+show+doubles'
// RUN: %{run} --qemu neoverse-n1 -mcpu=neoverse-n1 | FileCheck %s
// RUN: %{run} --qemu max -march=armv8.2-a+sve | FileCheck %s
// RUN: %{run} --qemu max,sve-default-vector-length=32 -march=armv8.2-a+sve -msve-vector-bits=256 \
// RUN:   | FileCheck %s
// The estimates choose there too.
// RUN: %aarch64 -ffp-contract=off --qemu neoverse-n1 -mcpu=neoverse-n1 | grep 'kernel_product: optimized'
// CHECK: jammed i by {{[0-9]+}}, vectorized j by
// CHECK: ran p in {{[0-9]+}} lanes
// CHECK: kernel_product: optimized
// CHECK-NEXT: kernel_columns: optimized
// CHECK-NEXT: kernel_roots: optimized
#include "kernels.h"
