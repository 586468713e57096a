// A store of numbers through a row may overwrite the pointer to the table. The guard sees that
// before it reads the entries that the original never reaches, which lie in an unmapped page.
// RUN: %forced -fno-strict-aliasing | FileCheck %s
#include <cstdio>
#include <sys/mman.h>
#include <vector>

using Rows = std::vector<std::vector<long>>;

__attribute__((noinline)) void kernel(long n, long m, Rows &A, long value) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      A[i][j] = value;
}

// The three pointers of a vector.
struct Raw {
  void *first, *end, *limit;
};

int main() {
  volatile long n = 8, m = 1;
  Rows A(n, std::vector<long>(m));
  kernel(n, m, A, 5); // CHECK: kernel{{.*}}: optimized
  std::printf("%ld %ld\n", A[0][0], A[7][0]);

  // A table of two rows, of which the second is the table's pointer: the nest goes on in `A`.
  char *pages = (char *)mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + 4096, 4096, PROT_NONE);
  long cell = 0, value = (long)A.data();
  Raw *table = (Raw *)(pages + 4096) - 2, outer = {table, table + 2, table + 2};
  table[0].first = &cell, table[1].first = &outer.first;
  kernel(n, m, (Rows &)outer, value); // CHECK-NEXT: kernel{{.*}}: original
  std::printf("%d %ld %d\n", cell == value, A[1][0], A[7][0] == value);
}
