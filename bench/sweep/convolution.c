// A square filter over a padded image, in single precision.
#include "sweep.h"

NOINLINE void kernel(int m, int n, int window, const float *in, const float *weights, float *out) {
  int width = n + window - 1;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int y = 0; y < window; y++)
        for (int x = 0; x < window; x++)
          sum += in[(i + y) * width + j + x] * weights[y * window + x];
      out[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1), window = EXTENT(2);
  float *in = floats((m + window - 1) * (n + window - 1));
  float *weights = floats(window * window), *out = floats(m * n);
  TIME(kernel(m, n, window, in, weights, out), out, m * n);
}
