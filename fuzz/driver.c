// Calls kernels on the inputs in a script, and prints a hash of all that each call leaves behind.
//
// An input is a line of integers:
//
//   kernel seed  N parameter...  N block...  N (block offset)...
//
// The second list describes blocks of memory by the fields of `struct block`, and the third the
// pointers into them. Each input runs twice: with the blocks just before an inaccessible page, and
// just after one.
//
// With FUZZ_REPEATS=N in the environment, N more calls with the same sizes have to leave the same.
// With FUZZ_TRAPS, so does a last call under floating-point traps, or the line ends in "trapped".
#define _GNU_SOURCE
#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

#ifndef SCRIPT
#define SCRIPT stdin
#endif

enum { MOST = 64, SLOT = 4 << 20, FENCE = 1 << 20, MARGIN = 512, DIRTY_WORDS = 1 << 14 };

struct block {
  int64_t real_size; // Of one element; 0 for integers.
  int64_t bytes;
  int64_t value_size;
  int64_t zeros, infinities; // Per thousand values.
};
struct pointer {
  int64_t block, offset;
};
struct input {
  int64_t kernel, seed, parameters[MOST], block_count, pointer_count;
  struct block blocks[MOST];
  struct pointer pointers[MOST];
};

uint64_t enter(int64_t kernel, const int64_t *parameters, void **arrays);

// All NaNs are alike: LLVM promises nothing about their signs and payloads.
uint64_t real_bits(double value) {
  uint64_t bits = 1;
  if (value == value)
    memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Moves arrays to and from the allocatables of a Fortran module.
void copy_bytes(void *to, const void *from, int64_t bytes) { memcpy(to, from, bytes); }

static uint64_t mix(uint64_t state, uint64_t value) {
  state = (state ^ value) * 0x9e3779b97f4a7c15;
  return state ^ state >> 29;
}

// Reals lie in [0, 1) for even seeds and in [-0.5, 1) for odd ones.
static void fill(char *data, int64_t bytes, int64_t real_size, int64_t seed) {
  uint64_t state = seed;
  for (int64_t at = 0; at < bytes; at += real_size ? real_size : 1) {
    state = mix(state, at + 1);
    double real = (state >> 11) * 0x1p-53 * (seed & 1 ? 1.5 : 1) - (seed & 1 ? 0.5 : 0);
    if (real_size == sizeof(double))
      *(double *)(data + at) = real;
    else if (real_size == sizeof(float))
      *(float *)(data + at) = real;
    else
      data[at] = state >> 40;
  }
}

// Overwrites some values with zeros and, among reals, infinities, of either sign.
static void scatter(char *data, struct block block, int64_t seed) {
  uint64_t state = ~seed;
  int64_t special = block.zeros + block.infinities, size = block.value_size;
  for (int64_t at = 0; special && at < block.bytes; at += size) {
    state = mix(state, at + 1);
    int64_t draw = (state >> 32) % 1000;
    if (draw >= special)
      continue;
    double real = copysign(draw < block.zeros ? 0 : INFINITY, state & 1 ? -1 : 1);
    if (block.real_size == sizeof(double))
      *(double *)(data + at) = real;
    else if (block.real_size == sizeof(float))
      *(float *)(data + at) = real;
    else
      memset(data + at, 0, size);
  }
}

static uint64_t digest(uint64_t hash, const char *data, int64_t bytes, int64_t real_size) {
  for (int64_t at = 0; at < bytes; at += real_size ? real_size : 1)
    hash = mix(hash, real_size == sizeof(double)  ? real_bits(*(double *)(data + at))
                     : real_size == sizeof(float) ? real_bits(*(float *)(data + at))
                                                  : data[at]);
  return hash;
}

// SLOT usable bytes between two fences.
static char *slot(int index) {
  static char *slots[MOST];
  if (!slots[index]) {
    char *all = mmap(NULL, SLOT + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED || mprotect(all + FENCE, SLOT, PROT_READ | PROT_WRITE)) {
      perror("cannot map an array");
      exit(EXIT_FAILURE);
    }
    slots[index] = all + FENCE;
  }
  return slots[index];
}

// Leaves signalling NaNs of both widths where the next call will have its frame.
__attribute__((noinline)) static void dirty_stack(void) {
  volatile uint64_t words[DIRTY_WORDS];
  for (int i = 0; i < DIRTY_WORDS; i++)
    words[i] = 0x7ff400007fa00000;
}

// The side of a block that has no fence has a margin, which is hashed too.
static uint64_t call(const struct input *input, int at_end, int traps) {
  char *data[MOST], *margins[MOST];
  void *pointers[MOST];
  for (int i = 0; i < input->block_count; i++) {
    struct block block = input->blocks[i];
    data[i] = at_end ? slot(i) + SLOT - block.bytes : slot(i);
    margins[i] = at_end ? data[i] - MARGIN : data[i] + block.bytes;
    int64_t seed = input->seed + 2 * i + 128 * at_end;
    fill(data[i], block.bytes, block.real_size, seed);
    scatter(data[i], block, seed);
    fill(margins[i], MARGIN, 0, i);
    ASAN_POISON_MEMORY_REGION(margins[i], MARGIN);
  }
  for (int i = 0; i < input->pointer_count; i++)
    pointers[i] = data[input->pointers[i].block] + input->pointers[i].offset;
  if (traps) {
    dirty_stack();
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  }
  errno = at_end ? 0 : EINTR;
  uint64_t hash = mix(1, enter(input->kernel, input->parameters, pointers));
  hash = mix(hash, errno);
  fedisableexcept(FE_ALL_EXCEPT);
  for (int i = 0; i < input->block_count; i++) {
    ASAN_UNPOISON_MEMORY_REGION(margins[i], MARGIN);
    hash = digest(hash, data[i], input->blocks[i].bytes, input->blocks[i].real_size);
    hash = digest(hash, margins[i], MARGIN, 0);
  }
  return hash;
}

static sigjmp_buf before_trap;

static void leave_trap(int signal_number) { siglongjmp(before_trap, signal_number); }

// Whether a call traps. If not, `hash` receives its hash.
static int call_traps(const struct input *input, uint64_t *hash) {
  volatile int trapped = 1;
  signal(SIGFPE, leave_trap);
  mallopt(M_PERTURB, 0x80); // New blocks of the heap hold reals near the greatest.
  if (!sigsetjmp(before_trap, 1)) {
    *hash = call(input, 0, 1);
    trapped = 0;
  }
  fesetenv(FE_DFL_ENV);
  mallopt(M_PERTURB, 0);
  signal(SIGFPE, SIG_DFL);
  return trapped;
}

// A later call shows in the output only if it differs, so the oracle need not repeat any.
static void run(const struct input *input) {
  const char *repeats = getenv("FUZZ_REPEATS");
  uint64_t before_fence = call(input, 1, 0), after_fence = call(input, 0, 0), again = after_fence;
  printf("%016" PRIx64 " %016" PRIx64, before_fence, after_fence);
  for (int i = repeats ? atoi(repeats) : 0; i > 0 && again == after_fence; i--)
    again = call(input, 0, 0);
  int trapped = again == after_fence && getenv("FUZZ_TRAPS") && call_traps(input, &again);
  if (again != after_fence)
    printf(" later %016" PRIx64, again);
  puts(trapped ? " trapped" : "");
}

static int64_t number(FILE *script) {
  int64_t value = -1;
  return fscanf(script, "%" SCNd64, &value) == 1 ? value : -1;
}

int main(void) {
  FILE *script = SCRIPT;
  struct input input;
  while ((input.kernel = number(script)) >= 0) {
    input.seed = number(script);
    for (int64_t i = 0, count = number(script); i < count; i++)
      input.parameters[i] = number(script);
    input.block_count = number(script);
    for (int i = 0; i < input.block_count; i++) {
      input.blocks[i].real_size = number(script);
      input.blocks[i].bytes = number(script);
      input.blocks[i].value_size = number(script);
      input.blocks[i].zeros = number(script);
      input.blocks[i].infinities = number(script);
    }
    input.pointer_count = number(script);
    for (int i = 0; i < input.pointer_count; i++) {
      input.pointers[i].block = number(script);
      input.pointers[i].offset = number(script);
    }
    run(&input);
  }
  return 0;
}
