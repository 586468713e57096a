// A textbook matrix product: sizes known only at run time, flat arrays, pointers that may overlap.
// Prints a hash of the result and the fastest of three runs in seconds.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) void multiply(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}

static double *matrix(int n) {
  double *cells = malloc(sizeof(double) * n * n);
  if (!cells) {
    perror("malloc");
    exit(1);
  }
  for (int i = 0; i < n * n; i++)
    cells[i] = (double)rand() / RAND_MAX;
  return cells;
}

// FNV-1a, over every bit of the cells.
static unsigned long long hash(int n, const double *cells) {
  uint64_t state = 0xcbf29ce484222325u;
  for (size_t i = 0; i < sizeof(double) * n * n; i++)
    state = (state ^ ((const unsigned char *)cells)[i]) * 0x100000001b3u;
  return state;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 900;
  double *A = matrix(n), *B = matrix(n), *C = matrix(n), fastest = INFINITY;
  for (int run = 0; run < 3; run++) {
    clock_t start = clock();
    multiply(n, A, B, C);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    fastest = seconds < fastest ? seconds : fastest;
  }
  printf("%016llx %.4f\n", hash(n, C), fastest);
  free(A), free(B), free(C);
}
