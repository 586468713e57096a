// If malloc fails, the original loops run, and errno does not tell.
// RUN: %maximal -Wl,--wrap=malloc | %check_trace
// RUN: %maximal -Wl,--wrap=malloc --ssa | %check_trace
// CHECK: kernel: optimized
// CHECK: kernel: original
#include "case.h"

#include "Inputs/row.h"
#include <errno.h>

void *__real_malloc(size_t);

void *__wrap_malloc(size_t bytes) {
  if (bytes < 100000)
    return __real_malloc(bytes);
  errno = ENOMEM;
  return NULL;
}

int main(void) {
  run(23, 41);
  *(volatile int *)&errno = 0;
  run(230, 410);
  printf("%d\n", *(volatile int *)&errno);
}
