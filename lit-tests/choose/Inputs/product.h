// A matrix product, which gets several versions.
KERNEL void kernel(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++)
        C[i * n + j] += A[i * p + k] * B[k * n + j];
}

static inline void multiply(int m, int n, int p) {
  double *A = doubles(m * p), *B = doubles(p * n), *C = doubles(m * n);
  kernel(opaque(m), opaque(n), opaque(p), A, B, C);
  show(C, m * n);
  free(A), free(B), free(C);
}
