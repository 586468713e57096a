// A static `malloc` is not the allocator, so the new loops do without the heap. A static `write`
// keeps `trace` from the library's, so that option refuses the nest.
// RUN: %same_output %s -w -DOWN=malloc -march=native | FileCheck %s --implicit-check-not=packed
// RUN: %same_output %s -w -DOWN=write | FileCheck %s --check-prefix=WRITE
// An external `write` stands in for the library's.
// RUN: %same_output %s -DOWN=other -DEXTERNAL_WRITE | FileCheck %s
// CHECK: kernel: optimized
// WRITE: left as is: an option needs the library's 'write', but the program has its own
int printf(const char *, ...);

#ifdef EXTERNAL_WRITE
int dprintf(int, const char *, ...);
long write(int file, const void *bytes, unsigned long count) {
  return dprintf(file, "%.*s", (int)count, bytes);
}
#endif

static int calls;
__attribute__((noinline, used)) static void *OWN(unsigned long count) { return calls++, (void *)0; }

__attribute__((noinline)) void kernel(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}

double A[200 * 200], C[200 * 200];

int main(int argc, char **argv) {
  for (int i = 0; i < 200 * 200; i++)
    A[i] = i % 7;
  OWN(argc);
  kernel(199 + argc, A, A, C);
  printf("%d %g\n", calls, C[777]);
}
