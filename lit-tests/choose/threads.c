// Threads share a nest's table without a data race, while they fill it, evict from it and time calls.
// RUN: %same_output %s --options 'only=kernel;choose=measure' -fsanitize=thread -pthread | FileCheck %s
// CHECK: kernel: optimized
#include "case.h"
#include "Inputs/product.h"
#include <pthread.h>

static void *work(void *C) {
  double *A = doubles(64 * 64);
  // Enough classes of sizes to compete for slots, and one that keeps coming back.
  for (int call = 0; call < 108; call++) {
    kernel(20 + call % 6 * 8, 20 + call / 6 % 6 * 8, 20 + call / 36 * 5, A, A, C);
    if (call % 4 == 0)
      kernel(opaque(48), opaque(48), opaque(48), A, A, C);
  }
  free(A);
  return NULL;
}

int main(void) {
  pthread_t threads[3];
  double *results[3];
  for (int i = 0; i < 3; i++)
    pthread_create(&threads[i], NULL, work, results[i] = doubles(64 * 64));
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL), show(results[i], 64 * 64);
}
