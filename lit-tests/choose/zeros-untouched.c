// Where all multipliers are zero the nest touches nothing else, so the other arrays may be null,
// unreadable or read-only.
// RUN: %forced | FileCheck %s
// RUN: %forced -march=native | FileCheck %s
// RUN: %same_output %s --options only=kernel
// CHECK: remark: {{.*}}jammed i by {{[0-9]+}}, vectorized j
// CHECK-COUNT-4: kernel: optimized
#include "case.h"
#include "Inputs/skips-zeros.h"
#include <sys/mman.h>

enum { N = 128, BYTES = N * N * sizeof(double) };

static double *mapped(int protection) {
  return mmap(NULL, BYTES, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void run(const double *A, const double *B, double *C) {
  kernel(opaque(N), opaque(N), opaque(N), A, B, C);
}

int main(void) {
  double *A = mapped(PROT_READ | PROT_WRITE), *B = doubles(N * N);
  run(A, NULL, mapped(PROT_READ));
  run(A, B, NULL);
  run(A, mapped(PROT_NONE), mapped(PROT_NONE));
  // Only the rows on the first page of C have multipliers, and only that page can be written.
  double *C = mapped(PROT_READ);
  mprotect(C, 4096, PROT_READ | PROT_WRITE);
  for (int i = 0; i < 4096 / sizeof *A; i++)
    A[i] = i + 1;
  run(A, B, C);
  show(C, N * N);
  run(mapped(PROT_READ), NULL, NULL);
}
