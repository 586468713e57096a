void product(long m, long n, long p, const double *A, const double *B, double *C) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < p; k++)
        C[i * n + j] += A[i * p + k] * B[k * n + j];
}
