void skips_zeros(long n, const double *A, const double *B, double *C) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k < n; k++)
      if (A[i * n + k] != 0)
        for (long j = 0; j < n; j++)
          C[i * n + j] += A[i * n + k] * B[k * n + j];
}
