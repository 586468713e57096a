// The reference BLAS's product, which skips a row where its multiplier is zero.
KERNEL void kernel(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++)
      if (A[i * p + k] != 0)
        for (int j = 0; j < n; j++)
          C[i * n + j] += A[i * p + k] * B[k * n + j];
}
