// What surrounds a kernel of the sweep: its arguments, its arrays and the timed calls.
//
//   program CALLS MILLISECONDS NONZERO_PERCENT SIZE...
//
// The function `kernel` is called CALLS times, and then on until MILLISECONDS have passed. A hash
// of its result goes to stdout, and `calls N` and `seconds X` to stderr. Repeated calls must not
// drive the values to infinities or subnormals.
#ifndef SWEEP_H
#define SWEEP_H
#include "../bench.h"

enum { CALLS = 1, MILLISECONDS, NONZERO_PERCENT, FIRST_SIZE };

// These need argc and argv in scope.
#define ARGUMENT(index) argument(argc, argv, index)
#define EXTENT(index) ARGUMENT(FIRST_SIZE + (index))
#define TIME(call, output, count)                                                                  \
  do {                                                                                             \
    long calls = 0, batch = ARGUMENT(CALLS);                                                       \
    double least = 1e-3 * ARGUMENT(MILLISECONDS), seconds, start;                                  \
    now(); /* The first reading takes page faults. */                                              \
    start = now();                                                                                 \
    do {                                                                                           \
      for (long left = batch; left > 0; left--)                                                    \
        call;                                                                                      \
      calls += batch;                                                                              \
      batch = calls / 4 + 1;                                                                       \
    } while ((seconds = now() - start) < least);                                                   \
    finish(output, sizeof *(output) * (count), calls, seconds);                                    \
  } while (0)

static inline int argument(int argc, char **argv, int index) {
  if (index >= argc) {
    fprintf(stderr, "usage: %s CALLS MILLISECONDS NONZERO_PERCENT SIZE...\n", argv[0]);
    exit(2);
  }
  return atoi(argv[index]);
}

// The nth array starts at the same place within its page in every build, and no two at the same.
static inline void *placed(size_t bytes) {
  enum { PAGE = 4096, STAGGER = 9 * 64 };
  static size_t offset;
  offset += STAGGER;
  char *block = bench_alloc(bytes + offset + PAGE);
  return block + (-(uintptr_t)block & (PAGE - 1)) + offset;
}

static inline double *doubles(size_t count) {
  double *array = placed(count * sizeof *array);
  fill_double(array, count, -1, 1);
  return array;
}

static inline float *floats(size_t count) {
  float *array = placed(count * sizeof *array);
  fill_float(array, count, -1, 1);
  return array;
}

static inline double *sparse_doubles(size_t count, unsigned nonzero_percent) {
  double *array = doubles(count);
  for (size_t i = 0; i < count; i++)
    array[i] = bench_random() % 100 < nonzero_percent ? array[i] : 0;
  return array;
}

// A matrix whose diagonal outweighs the rest of its row, so that it needs no pivoting.
static inline double *dominant_doubles(size_t rows, size_t columns) {
  double *array = doubles(rows * columns);
  for (size_t i = 0; i < rows && i < columns; i++)
    array[i * columns + i] = columns + 1;
  return array;
}

// Hashes by words, since `print_hash` would take longer than many kernels.
static inline void finish(const void *output, size_t bytes, long calls, double seconds) {
  uint64_t hash = 0;
  for (size_t at = 0; at < bytes; at += sizeof(uint32_t)) {
    uint32_t word;
    memcpy(&word, (const char *)output + at, sizeof word);
    hash = (hash ^ word) * 0x100000001b3ull + 1;
  }
  printf("%016llx\n", (unsigned long long)hash);
  fprintf(stderr, "calls %ld\nseconds %.9f\n", calls, seconds);
}
#endif
