// What the programs of the lanes campaign start with.
//
// A program includes itself, to define its loops twice. The first copy is a probe: it checks each
// access and notes which cells are touched. The kernel then gets only those, beside an unmapped
// page.
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long i64;
typedef unsigned long u64;
typedef float f32;
typedef double f64;

// The sizes, the pitches of rows of m and of n cells, a counter's limit and a loop's start.
I n, m, p, w, lm, ln, h, skip;

#pragma clang optimize off
enum { PAGE = 4096, ROUNDS = 24, PADDING = 0x5a };
enum Content { INTEGERS, REALS, INDICES, STARTS };

static struct Block {
  char *data, *mapping, *pages, *moved;
  long bytes, low, high, page_bytes;
  int size, is_written;
  enum Content content;
} blocks[64];
static int block_count, round_number;
static u64 state = 1;

static long below(long limit) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 33) % limit;
}

static long larger(long a, long b) { return a > b ? a : b; }

// Whether this round breaks one thing that the guard assumes.
static int breaks(void) { return round_number % 3 == 2 && below(3) == 0; }

static long near_lanes(void) { return (4 << below(5)) + below(3) - 1; }

static void draw_sizes(int is_wide) {
  n = round_number < 2 ? below(4) + 1 : below(2) ? near_lanes() : below(50) + 1;
  m = below(4) ? below(is_wide ? 90 : 20) + 1 : near_lanes() + is_wide;
  p = below(7) + 1, w = below(4) ? below(40) + 2 : n + 1;
  lm = breaks() ? below(m + 4) : m + 4 + below(3), ln = breaks() ? below(n + 1) : n + below(3);
  h = below(n + 1), skip = breaks();
}

static void put(struct Block *block, long at, long integer, double real) {
  char *cell = block->data + at * block->size;
  if (block->content != REALS)
    memcpy(cell, &integer, block->size);
  else if (block->size == 4)
    *(float *)cell = real;
  else
    *(double *)cell = real;
}

// Starts mostly rise, with empty rows between. Indices repeat. All of these are below w.
static void fill(struct Block *block) {
  static const double odd[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 1e30};
  long style = below(8), start = 0;
  for (long at = 0; at < block->bytes / block->size; at++) {
    long integer = style == 0 ? (long)state >> below(60) : below(style < 3 ? 4 : 200) - style % 2;
    double real = style < 2 ? below(5) - 1 : (below(2001) - (style < 5 ? 0 : 1000)) / 333.0;
    if (style == 7 && round_number % 4 == 3 && below(30) == 0)
      real = odd[below(6)];
    if (block->content == INDICES)
      integer = style == 0 ? at % w : below(style == 1 ? 2 : w);
    if (block->content == STARTS)
      integer = style == 0 ? below(w) : start, start += below(2) * below(w / n * 3 + 3);
    if (block->content == STARTS && start >= w)
      start = style < 4 ? w - 1 : 0;
    put(block, at, integer, real);
  }
}

static void *array(long cells, int size, enum Content content) {
  struct Block *block = &blocks[block_count++];
  *block = (struct Block){malloc(cells * size), .bytes = cells * size, .low = cells * size};
  block->size = size, block->content = content;
  fill(block);
  return block->data;
}

static struct Block *block_of(const void *cell) {
  for (struct Block *block = blocks; block < blocks + block_count; block++)
    if ((u64)cell - (u64)block->data < block->bytes)
      return block;
  abort();
}

static void *touch(const void *cell, long bytes, int writes) {
  struct Block *block = block_of(cell);
  long at = (char *)cell - block->data;
  if (at + bytes > block->bytes)
    abort();
  block->low = at < block->low ? at : block->low;
  block->high = larger(block->high, at + bytes);
  block->is_written |= writes;
  return (void *)cell;
}

// Where the pointer leads in a copy that starts or ends at an unmapped page.
static void *fenced(void *pointer) {
  struct Block *block = block_of(pointer);
  if (!block->mapping) {
    long bytes = larger(block->high - block->low, 0), reach = (block->bytes / PAGE + 2) * PAGE;
    block->page_bytes = (bytes + PAGE - 1) / PAGE * PAGE;
    block->mapping = mmap(0, 3 * reach, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    block->pages = block->mapping + reach;
    block->moved = block->pages + (below(3) ? block->page_bytes - bytes : 0) - block->low;
    mprotect(block->pages, block->page_bytes, PROT_READ | PROT_WRITE);
    memset(block->pages, PADDING, block->page_bytes);
    memcpy(block->moved + block->low, block->data + block->low, bytes);
    if (!block->is_written)
      mprotect(block->pages, block->page_bytes, PROT_READ);
  }
  return block->moved + ((char *)pointer - block->data);
}

// Fills the arrays as they were before the probe.
static void refill(u64 first_state) {
  state = first_state;
  for (int at = 0; at < block_count; at++)
    fill(&blocks[at]);
}

// All NaNs count as one.
static u64 bits(const void *cell, int size, int is_real) {
  u64 value = 0;
  memcpy(&value, cell, size);
  return is_real && (size == 4 ? isnan(*(float *)cell) : isnan(*(double *)cell)) ? 77 : value;
}

static void show(int error) {
  printf("round %d, n %ld, m %ld, p %ld: errno %d", round_number, (long)n, (long)m, (long)p, error);
  for (struct Block *block = blocks; block < blocks + block_count; block++) {
    u64 hash = 0;
    for (long at = 0; block->is_written && at < block->page_bytes; at += block->size)
      hash =
          (hash ^ bits(block->pages + at, block->size, block->content == REALS)) * 0x100000001b3 +
          (hash >> 40);
    printf(" %x", (u32)(hash ^ hash >> 32));
    if (block->mapping)
      munmap(block->mapping, 3 * (block->pages - block->mapping));
    free(block->data);
  }
  puts("");
  block_count = 0;
}

static void play(void);

int main(void) {
  for (; round_number < ROUNDS; round_number++)
    play();
}
