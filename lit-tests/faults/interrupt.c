// An interrupt handler stays as it is.
// DEFINE: %{target} = --target=riscv64-none-elf -ffreestanding
// RUN: clang -O3 -S %{target} %s -o %t.plain -Rpass-missed=orthant
// RUN: %clang -O3 -S %{target} %s -o %t.ours -Rpass-missed=orthant 2>&1 | FileCheck %s
// RUN: diff %t.plain %t.ours
// CHECK: left as is: the function has the attribute 'interrupt'
float A[256][256], sum[256];
__attribute__((interrupt("machine"))) void handler(void) {
  for (int j = 0; j < 256; j++)
    for (int i = 0; i < 256; i++)
      sum[j] += A[i][j];
}
