// Calls kernels on the inputs in a script, and prints a hash of all that each call leaves behind.
//
// An input is a line of integers:
//
//   kernel seed  N parameter...  N (real_size bytes)...  N (block offset)...
//
// The second list describes blocks of memory, and the third the pointers into them. Each input
// runs twice: with the blocks just before an inaccessible page, and just after one.
#include <errno.h>
#include <inttypes.h>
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

enum { MOST = 64, SLOT = 4 << 20, FENCE = 1 << 20, MARGIN = 512 };

struct block {
  int64_t real_size; // Of one element; 0 for integers.
  int64_t bytes;
};
struct pointer {
  int64_t block, offset;
};
struct input {
  int64_t kernel, seed, parameters[MOST], block_count, pointer_count;
  struct block blocks[MOST];
  struct pointer pointers[MOST];
};

extern uint64_t (*const entries[])(const int64_t *, void **);

// All NaNs are alike: LLVM promises nothing about their signs and payloads.
uint64_t real_bits(double value) {
  uint64_t bits = 1;
  if (value == value)
    memcpy(&bits, &value, sizeof bits);
  return bits;
}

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

// The side of a block that has no fence has a margin, which is hashed too.
static uint64_t call(const struct input *input, int at_end) {
  char *data[MOST], *margins[MOST];
  void *pointers[MOST];
  for (int i = 0; i < input->block_count; i++) {
    struct block block = input->blocks[i];
    data[i] = at_end ? slot(i) + SLOT - block.bytes : slot(i);
    margins[i] = at_end ? data[i] - MARGIN : data[i] + block.bytes;
    fill(data[i], block.bytes, block.real_size, input->seed + 2 * i + 128 * at_end);
    fill(margins[i], MARGIN, 0, i);
    ASAN_POISON_MEMORY_REGION(margins[i], MARGIN);
  }
  for (int i = 0; i < input->pointer_count; i++)
    pointers[i] = data[input->pointers[i].block] + input->pointers[i].offset;
  errno = at_end ? 0 : EINTR;
  uint64_t hash = mix(1, entries[input->kernel](input->parameters, pointers));
  hash = mix(hash, errno);
  for (int i = 0; i < input->block_count; i++) {
    ASAN_UNPOISON_MEMORY_REGION(margins[i], MARGIN);
    hash = digest(hash, data[i], input->blocks[i].bytes, input->blocks[i].real_size);
    hash = digest(hash, margins[i], MARGIN, 0);
  }
  return hash;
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
    }
    input.pointer_count = number(script);
    for (int i = 0; i < input.pointer_count; i++) {
      input.pointers[i].block = number(script);
      input.pointers[i].offset = number(script);
    }
    uint64_t before_fence = call(&input, 1), after_fence = call(&input, 0);
    printf("%016" PRIx64 " %016" PRIx64 "\n", before_fence, after_fence);
  }
  return 0;
}
