// The caller of ../freeze_copies.ll.
#include "case.h"

enum { N = 200 };
void kernel(long n, int *A, int *B, int *X);

int main(void) {
  double *A = doubles(N / 2), *B = doubles(N * N / 2), *X = doubles(N / 2);
  kernel(N, (int *)A, (int *)B, (int *)X);
  show(A, N / 2), show(B, N * N / 2);
}
