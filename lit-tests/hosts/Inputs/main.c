// Calls kernel.c across a module boundary. Every cell of the product is 1 * 2 * n.
#include <stdio.h>
#include <stdlib.h>

void multiply(int n, const double *A, const double *B, double *C);

static double *matrix(int n, double value) {
  double *cells = malloc(sizeof(double) * n * n);
  for (int i = 0; i < n * n; i++)
    cells[i] = value;
  return cells;
}

int main(void) {
  volatile int n = 200;
  double *C = matrix(n, 0), sum = 0;
  multiply(n, matrix(n, 1), matrix(n, 2), C);
  for (int i = 0; i < n * n; i++)
    sum += C[i];
  printf("sum %.0f\n", sum);
}
