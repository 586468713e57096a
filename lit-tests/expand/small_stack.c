// Four threads with 64 KiB of stack each run the nest at once: buffers are neither there nor global.
// RUN: %maximal -pthread | %check_trace
// RUN: %same_output %s --options only=kernel -pthread | %check_trace
// CHECK-COUNT-4: kernel: optimized
#include "case.h"

#include "Inputs/columns.h"
#include <pthread.h>

enum { N = 300, M = 1100, THREADS = 4 };

static void *work(void *A) {
  kernel(N, M, A, doubles(N));
  return A;
}

int main(void) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  if (pthread_attr_setstacksize(&small, 64 << 10))
    return 1;
  pthread_t threads[THREADS];
  for (int k = 0; k < THREADS; k++)
    pthread_create(&threads[k], &small, work, doubles(N * M + k) + k);
  for (int k = 0; k < THREADS; k++) {
    void *A;
    pthread_join(threads[k], &A);
    show(A, N * M);
  }
}
