void transposed(long n, double A[restrict][1000]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      A[i][j] *= 2;
}
