// Smooths each column downwards into a scratch vector, and from that upwards.
#include "sweep.h"

NOINLINE void kernel(int m, int n, const double *in, double *scratch, double *out) {
  for (int j = 0; j < n; j++) {
    double state = 0;
    for (int i = 0; i < m; i++) {
      state = 0.75 * state + 0.25 * in[i * n + j];
      scratch[i] = state;
    }
    for (int i = m - 1; i >= 0; i--) {
      state = 0.75 * state + 0.25 * scratch[i];
      out[i * n + j] = state;
    }
  }
}

int main(int argc, char **argv) {
  int m = EXTENT(0), n = EXTENT(1);
  double *in = doubles(m * n), *scratch = doubles(m), *out = doubles(m * n);
  TIME(kernel(m, n, in, scratch, out), out, m * n);
}
