// What the programs of idioms.py start with. They define T, the type of their data.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define KERNEL __attribute__((noinline))
enum { PAGE = 4096 };

static unsigned state = 1;

static int below(int limit) {
  state = state * 1664525 + 1013904223;
  return (state >> 8) % limit;
}

// A block that starts or ends at an unmapped page.
static void *fenced(size_t bytes) {
  size_t whole = (bytes + PAGE - 1) / PAGE * PAGE;
  char *block = mmap(0, whole + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(block + PAGE, whole, PROT_READ | PROT_WRITE);
  return block + PAGE + (below(3) ? whole - bytes : 0);
}

static T *numbers(long count) {
  T *data = fenced(count * sizeof(T));
  for (long at = 0; at < count; at++)
    data[at] = (T)(below(2001) - 1000) / 128;
  return data;
}

// The length of a loop in one round: tiny in the first rounds, and later past the thresholds.
static int length(int round) { return round < 3 ? below(4) + 1 : below(round * 6) + 9; }

// All NaNs count as one.
static void show(const T *data, long count) {
  unsigned long hash = 0;
  for (long at = 0; at < count; at++) {
    T value = data[at] == data[at] ? data[at] : 77;
    unsigned long bits = 0;
    memcpy(&bits, &value, sizeof value);
    hash = (hash ^ bits) * 0x100000001b3 + (hash >> 40);
  }
  printf("%lx\n", hash);
}

// Where a check that fires goes.
static jmp_buf after_panic;

__attribute__((noinline, noreturn, cold)) static void panic(void) { longjmp(after_panic, 1); }

static void play(int round);

int main(void) {
  for (int round = 0; round < 12; round++)
    play(round);
}
