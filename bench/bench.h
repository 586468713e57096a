/* Shared helpers for the C and C++ kernels: hidden sizes, deterministic fill,
 * a timer and a 64-bit FNV-1a hash. */
#ifndef BENCH_H
#define BENCH_H
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#ifdef CONSTANT_SIZES
/* The kernel is inlined into main, and the compiler knows its sizes. */
#define NOINLINE ALWAYS_INLINE
#ifdef SMALL_SIZES
#define SIZE(full, small) (small)
#else
#define SIZE(full, small) (full)
#endif
#else
#define NOINLINE __attribute__((noinline))
/* Chooses the default or the `small` size; needs argc and argv in scope. */
#define SIZE(full, small) bench_size(argc, argv, full, small)
#endif
#define SMALL SIZE(0, 1)
#define NEW(type, count) ((type *)bench_alloc((size_t)(count) * sizeof(type)))

static inline int bench_size(int argc, char **argv, int full, int small) {
  volatile int hidden = argc > 1 && !strcmp(argv[1], "small") ? small : full;
  return hidden;
}

/* Zeroed, with every page touched so that page faults stay out of the timing. */
static inline void *bench_alloc(size_t bytes) {
  char *p = (char *)calloc(bytes, 1);
  if (!p) {
    fputs("out of memory\n", stderr);
    exit(1);
  }
  for (size_t i = 0; i < bytes; i += 4096)
    ((volatile char *)p)[i] = 0;
  return p;
}

static inline uint32_t bench_random(void) {
  static uint64_t state = 20240229;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return (uint32_t)(state >> 40); /* 24 bits */
}

static inline void fill_double(double *p, size_t n, double lo, double hi) {
  for (size_t i = 0; i < n; i++)
    p[i] = lo + (hi - lo) * ((bench_random() + 0.5) / 16777216.0);
}

static inline void fill_float(float *p, size_t n, double lo, double hi) {
  for (size_t i = 0; i < n; i++)
    p[i] = (float)(lo + (hi - lo) * ((bench_random() + 0.5) / 16777216.0));
}

static inline void fill_int(int *p, size_t n, int lo, int hi) {
  for (size_t i = 0; i < n; i++)
    p[i] = lo + (int)(bench_random() % (uint32_t)(hi - lo + 1));
}

static inline void fill_bytes(unsigned char *p, size_t n) {
  for (size_t i = 0; i < n; i++)
    p[i] = (unsigned char)(bench_random() >> 16);
}

static inline double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static inline void print_hash(const void *output, size_t bytes) {
  const unsigned char *p = (const unsigned char *)output;
  uint64_t h = 0xcbf29ce484222325ull;
  for (size_t i = 0; i < bytes; i++)
    h = (h ^ p[i]) * 0x100000001b3ull;
  printf("%016llx\n", (unsigned long long)h);
}

static inline void report(const void *output, size_t bytes, double seconds) {
  print_hash(output, bytes);
  fprintf(stderr, "seconds %.6f\n", seconds);
}
#endif
