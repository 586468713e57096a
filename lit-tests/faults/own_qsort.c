// The guard sorts rows without the name `qsort`, which is the program's here.
// RUN: %same_output %s -march=native -w | FileCheck %s
// CHECK: product: optimized
int printf(const char *, ...);
/* K&R's qsort; <stdlib.h> is not included, so the name is free for a static function. */
static void qsort(int v[], int left, int right) {
  if (left >= right)
    return;
  int last = left, t;
  for (int i = left + 1; i <= right; i++)
    if (v[i] < v[left]) {
      t = v[++last];
      v[last] = v[i];
      v[i] = t;
    }
  t = v[left];
  v[left] = v[last];
  v[last] = t;
  qsort(v, left, last - 1);
  qsort(v, last + 1, right);
}
__attribute__((noinline)) void product(int n, double **A, double **B, double **C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}
enum { N = 200 };
double cells[3][N][N], *rows[3][N];
int v[] = {3, 1, 2};
int main(int argc, char **argv) {
  for (int a = 0; a < 3; a++)
    for (int i = 0; i < N; i++) {
      rows[a][i] = cells[a][i];
      cells[a][i][i] = 2;
    }
  qsort(v, 0, argc + 1);
  product(N, rows[0], rows[1], rows[2]);
  printf("%d %g\n", v[0], cells[2][5][5]);
}
