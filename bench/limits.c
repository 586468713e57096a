// What one core can do at best. Rates of arithmetic count the bytes of its results in a second.
#include "bench.h"
#include <unistd.h>

#ifdef __AVX512F__
enum { BYTES = 64, CHAINS = 24 };
#elif defined(__AVX__)
enum { BYTES = 32, CHAINS = 12 };
#else
enum { BYTES = 16, CHAINS = 12 };
#endif
#ifdef __x86_64__
#define HIDE(x) __asm__ volatile("" : "+v"(x))
#else
#define HIDE(x) __asm__ volatile("" : "+w"(x))
#endif
#define WIDE __attribute__((noinline, min_vector_width(8 * BYTES)))
enum { STEPS = 200000, ROUNDS = 12, LEAST_READ_BYTES = 1 << 28, MEMORY_BYTES = 1 << 29 };

typedef double Reals __attribute__((vector_size(BYTES)));
typedef int Integers __attribute__((vector_size(BYTES)));

// A function that applies `update` to so many independent values, and gives the updates per second.
#define RATE(name, Type, chains, update)                                                           \
  static WIDE double name(void) {                                                                  \
    Type one = (Type){0} + 1, x[chains];                                                           \
    HIDE(one);                                                                                     \
    for (int c = 0; c < chains; c++)                                                               \
      x[c] = one + 2;                                                                              \
    double start = now();                                                                          \
    for (int step = 0; step < STEPS; step++)                                                       \
      _Pragma("unroll") for (int c = 0; c < chains; c++) {                                         \
        x[c] = update;                                                                             \
        HIDE(x[c]);                                                                                \
      }                                                                                            \
    return (double)STEPS * chains / (now() - start);                                               \
  }

RATE(multiply_adds, Reals, CHAINS, x[c] * one + one)
RATE(mixed, Reals, CHAINS, c % 2 ? x[c] * one : x[c] + one)
RATE(integers, Integers, CHAINS, c % 2 ? __builtin_elementwise_min(x[c], one) : x[c] + one)
RATE(divisions, Reals, 8, (one + 0.1) / x[c])
RATE(chain, double, 1, one *one + x[c])

static const Integers *source;
static size_t vectors;

static WIDE double reads(void) {
  const Integers *data = source;
  size_t count = vectors, passes = LEAST_READ_BYTES / BYTES / count + 1;
  Integers sums[8] = {0};
  double start = now();
  for (size_t pass = 0; pass < passes; pass++)
    // Four streams, since one does not keep all of a core's requests busy.
    for (size_t i = 0; i < count / 4; i += 2)
#pragma unroll
      for (int c = 0; c < 8; c++) {
        sums[c] += data[c / 2 * (count / 4) + i + c % 2];
        HIDE(sums[c]);
      }
  return passes * count / (now() - start);
}

static double best(double (*rate)(void), int rounds) {
  double most = 0;
  while (rounds--) {
    double own = rate();
    most = own > most ? own : most;
  }
  return most;
}

static void level(const char *name, long capacity, size_t bytes) {
  vectors = bytes / BYTES / 8 * 8;
  if (vectors)
    printf("level %ld %g %s\n", capacity, BYTES * best(reads, 4), name);
}

int main(void) {
  printf("arithmetic %g\n", BYTES * best(multiply_adds, ROUNDS));
  printf("mixed %g\n", BYTES * best(mixed, ROUNDS));
  printf("integers %g\n", BYTES * best(integers, ROUNDS));
  printf("divisions %g\n", BYTES * best(divisions, ROUNDS));
  printf("chain %g\n", best(chain, ROUNDS));
  void *block = aligned_alloc(4096, MEMORY_BYTES);
  source = memset(block, 1, MEMORY_BYTES);
  long first = sysconf(_SC_LEVEL1_DCACHE_SIZE), second = sysconf(_SC_LEVEL2_CACHE_SIZE);
  // The C library may add up the third levels of all chips.
  long third = 0;
  FILE *size = fopen("/sys/devices/system/cpu/cpu0/cache/index3/size", "r");
  if (size && fscanf(size, "%ld", &third) == 1)
    third <<= 10;
  level("level 1", first, first / 2);
  level("level 2", second, second / 2);
  level("level 3", third, third / 4 < MEMORY_BYTES ? third / 4 : MEMORY_BYTES);
  level("memory", 0, MEMORY_BYTES);
  free(block);
}
