// Prints the core's clock frequency in GHz, from a chain of additions that take a cycle each.
#include "bench.h"

enum { ADDITIONS = 1 << 22, ROUNDS = 30 };

int main(void) {
  double best = 0;
  for (int round = 0; round < ROUNDS; round++) {
    uint64_t sum = 0, step = 1;
    double start = now();
#pragma clang loop unroll_count(16)
    for (int i = 0; i < ADDITIONS; i++) {
      // Hides the step too: some cores add constants without executing anything.
      __asm__ volatile("" : "+r"(sum), "+r"(step));
      sum += step;
    }
    double ghz = 1e-9 * ADDITIONS / (now() - start);
    best = ghz > best ? ghz : best;
  }
  printf("%.3f\n", best);
}
