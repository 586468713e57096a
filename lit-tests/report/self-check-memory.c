// The check touches no cell between the written ones, and writes none that the nest leaves alone.
// RUN: %same_output %s --options 'self-check;force' | FileCheck %s
// CHECK: clamp: optimized
// CHECK-NEXT: clamp: original
#include "case.h"
#include <sys/mman.h>
#include <unistd.h>

KERNEL void clamp(long rows, long columns, long stride, double *A) {
  for (long j = 0; j < columns; j++)
    for (long i = 0; i < rows; i++)
      if (A[i * stride + j] < 0)
        A[i * stride + j] = 0.5;
}

int main(void) {
  // A writable row, a hole, and a read-only row.
  long page = sysconf(_SC_PAGESIZE), columns = page / sizeof(double);
  double *A = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  A[5] = -1;
  if (mprotect(A + columns, page, PROT_NONE) || mprotect(A + 2 * columns, page, PROT_READ))
    return 1;
  clamp(opaque(2), columns, opaque(2 * columns), A);
  show(A, columns);
}
