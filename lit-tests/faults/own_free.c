// The name `free` is the program's, so the new loops do without the heap.
// RUN: %same_output %s -march=native -w | FileCheck %s
// CHECK: product: optimized
int printf(const char *, ...);
static int free; /* a count of free slots */
__attribute__((noinline)) void product(int n, double *A, double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}
double M[3][200 * 200];
int main(int argc, char **argv) {
  for (int i = 0; i < argc; i++)
    free += printf("%s", "");
  for (int i = 0; i < 200 * 200; i++)
    M[0][i] = i % 7, M[1][i] = i % 5;
  product(200, M[0], M[1], M[2]);
  printf("%d %g\n", free, M[2][7]);
}
