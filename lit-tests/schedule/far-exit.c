// A loop with two exits ends at the nearer one, also where its domain has a piece that only the far
// exit bounds. Counting to that would take hours.
// RUN: clang -O2 %s -I%S/../support -lm -o %t.plain && %t.plain > %t.expected
// RUN: env ORTHANT_OPTIONS='trace;force;only=kernel' %clang -O2 %s -lm -o %t
// RUN: timeout 20 %t 2> %t.log | diff - %t.expected
// RUN: FileCheck %s < %t.log
// CHECK: kernel: optimized
#include "case.h"
#include <string.h>

struct sizes {
  int planes, rows;
  unsigned long capacity;
};

static double A[4000], B[8000];

KERNEL long kernel(struct sizes *s, int depth) {
  for (int p = 0; p < s->planes; p++) {
    if ((unsigned long)p >= s->capacity)
      return -1;
    for (int i = 1; i < s->rows; i += 4)
      for (signed char j = 0; j < s->rows - 1; j++)
        for (int k = depth - 1; k >= 1; k--)
          B[(i * 48 + j) * depth + k] += A[i * 48 + j] + p;
  }
  return 0;
}

int main(void) {
  memcpy(A, doubles(4000), sizeof A);
  struct sizes s = {opaque(3), opaque(13), 1ul << 39};
  printf("%ld\n", kernel(&s, opaque(6)));
  show(B, 8000);
}
