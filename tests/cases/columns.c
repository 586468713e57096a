void columns(long n, long m, double *A, double *scratch) {
  for (long j = 0; j < m; j++) {
    scratch[0] = A[j];
    for (long i = 1; i < n; i++)
      scratch[i] = scratch[i - 1] * 0.5 + A[i * m + j];
    for (long i = n - 2; i >= 0; i--)
      A[i * m + j] = A[(i + 1) * m + j] * 0.25 - scratch[i];
  }
}
