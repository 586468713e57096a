// The greatest value of each square block of an image, in single precision.
#include "sweep.h"

NOINLINE void kernel(int m, int n, int window, const float *in, float *out) {
  int width = n * window;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float best = -1e30f;
      for (int y = 0; y < window; y++)
        for (int x = 0; x < window; x++) {
          float value = in[(i * window + y) * width + j * window + x];
          best = value > best ? value : best;
        }
      out[i * n + j] = best;
    }
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1), window = EXTENT(2);
  float *in = floats(m * n * window * window), *out = floats(m * n);
  TIME(kernel(m, n, window, in, out), out, m * n);
}
