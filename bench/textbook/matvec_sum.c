// A sum of two matrix-vector products, y = alpha A x + beta B x.
// Form: float, run-time size_t sizes, flat arrays, sums in scalars.
#include "../bench.h"

NOINLINE void kernel_matvec_sum(size_t m, size_t n, float alpha, const float *A, float beta,
                                const float *B, const float *x, float *y) {
  for (size_t i = 0; i < m; i++) {
    float ax = 0, bx = 0;
    for (size_t j = 0; j < n; j++) {
      ax += A[i * n + j] * x[j];
      bx += B[i * n + j] * x[j];
    }
    y[i] = alpha * ax + beta * bx;
  }
}

int main(int argc, char **argv) {
  size_t m = SIZE(2200, 43), n = SIZE(2500, 53);
  int calls = SIZE(52, 2);
  float *A = NEW(float, (m * n)), *B = NEW(float, (m * n)), *x = NEW(float, n), *y = NEW(float, m);
  fill_float(A, m * n, -1, 1);
  fill_float(B, m * n, -1, 1);
  fill_float(x, n, -1, 1);
  double start = now();
  for (int call = 0; call < calls; call++)
    kernel_matvec_sum(m, n, 0.7f, A, 1.3f, B, x, y);
  report(y, sizeof(float) * m, now() - start);
  free(A), free(B), free(x), free(y);
}
