void seidel(long n, double A[restrict][1000]) {
  for (long i = 1; i < n; i++)
    for (long j = 1; j < n; j++)
      A[i][j] = (A[i - 1][j] + A[i][j - 1]) / 2;
}
