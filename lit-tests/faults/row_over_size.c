// A store through a row may shrink the size that says how many entries the table has. The guard
// visits the rows in the original's order, so it stops before the page behind the table.
// RUN: %forced -fno-strict-aliasing | %check_trace
#include "case.h"
#include <sys/mman.h>

KERNEL void kernel(const long *rows, long columns, long **table, long value) {
  for (long i = 0; i < *rows; i++) {
    long *row = table[i];
    for (long j = 0; j < columns; j++)
      row[j] = value + j;
  }
}

int main(void) {
  char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + 4096, 4096, PROT_NONE);
  long **table = (long **)(pages + 4096) - 4, cells[4] = {0};
  for (int i = 0; i < 4; i++)
    table[i] = &cells[i];
  long rows = opaque(4);
  kernel(&rows, opaque(1), table, opaque(7)); // CHECK: kernel: optimized
  printf("%ld %ld\n", cells[0], cells[3]);

  rows = 1000, table[2] = &rows;
  kernel(&rows, opaque(1), table, opaque(3)); // CHECK: kernel: original
  printf("%ld %ld %ld\n", cells[0], cells[3], rows);
}
