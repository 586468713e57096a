// Maximal expansion makes B n rows of m doubles.
KERNEL void kernel(long n, long m, double *A, double *B) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < m; j++)
      B[j] = 0.5 * i + j;
    A[i] = B[m - 1] * B[0];
  }
}

static void run(long n, long m) {
  double *A = doubles(n), *B = doubles(m);
  kernel(n, m, A, B);
  show(A, n), show(B, m);
  free(A), free(B);
}
