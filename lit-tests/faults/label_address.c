// The address of a label that a nest stores still leads into the function, not into a copy of it.
// RUN: %forced | FileCheck %s
// RUN: %forced --ssa | FileCheck %s
// CHECK: kernel: optimized
#include "case.h"

KERNEL long kernel(int n, void **table) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      table[i * n + j] = i < j ? &&above : &&below;
  long count = 0, next = 0;
  goto *table[next];
above:
  count++;
below:
  if (++next < n * n)
    goto *table[next];
  return count;
}

int main(void) { printf("%ld\n", kernel(opaque(400), malloc(400 * 400 * sizeof(void *)))); }
