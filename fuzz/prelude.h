// The start of every generated C file. Declaring the few library functions costs far less than
// parsing their headers.
#include <stddef.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
void *malloc(size_t), *calloc(size_t, size_t), free(void *), *memset(void *, int, size_t);
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
double sqrt(double), fabs(double);
float sqrtf(float), fabsf(float);
uint64_t real_bits(double);

#define HELPER __attribute__((const, noinline)) static
HELPER double damped(double x) { return x / (1 + x * x); }
HELPER float dampedf(float x) { return x / (1 + x * x); }
HELPER unsigned scrambled(unsigned x) { return x * 2654435761u ^ x >> 7; }

// Only the functions in the section `entries` call kernels.
#define ENTRY __attribute__((section("entries"))) static
extern char __start_entries[], __stop_entries[];
#define IN_OWN_FRAME                                                                               \
  ((uintptr_t)__builtin_return_address(0) - (uintptr_t)__start_entries <                           \
   (uintptr_t)__stop_entries - (uintptr_t)__start_entries)

// `enter` sets `callers_anchor`. The helper is declared as glibc declares `__errno_location`.
_Thread_local char anchor;
char *callers_anchor;
HELPER char *anchor_location(void) { return &anchor; }
#define IN_OWN_THREAD (&anchor == callers_anchor)
#define HELPER_IN_OWN_THREAD (anchor_location() == callers_anchor)
