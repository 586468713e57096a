// A reduction over blocks that LLVM has unrolled runs as one loop over the words.
// RUN: %same_output %s --options only=kernel+gaps | %check_trace --implicit-check-not=gaps:
// RUN: %clang -O3 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// CHECK: kernel: optimized
// CHECK: kernel: original
// IR-LABEL: define internal {{.*}}@kernel.orthant(
// IR: load <4 x i32>
#include "case.h"

KERNEL unsigned kernel(long blocks, const unsigned *words) {
  unsigned check = 9;
  for (long b = 0; b < blocks; b++)
    for (int w = 0; w < 16; w++)
      check += words[16 * b + w] >> 1;
  return check;
}

KERNEL unsigned gaps(long blocks, const unsigned *words) {
  unsigned check = 9;
  for (long b = 0; b < blocks; b++)
    for (int w = 0; w < 16; w++)
      check += words[32 * b + w] >> 1;
  return check;
}

int main(void) {
  static unsigned words[16 * 9000];
  for (unsigned k = 0; k < 16 * 9000; k++)
    words[k] = k * 2654435761u;
  // One block runs the old loop without asking the guard.
  long blocks[] = {9000, 2, 1, 0};
  for (int k = 0; k < 4; k++)
    printf("%u %u\n", kernel(opaque(blocks[k]), words), gaps(opaque(blocks[k] / 2), words));
}
