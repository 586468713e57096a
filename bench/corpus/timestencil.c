// Leapfrog integration of the 2-D wave equation in a medium of varying speed.
// Idiom timestencil: a time loop around a five-point stencil, with the two buffers swapped by
// pointer.
#include "../bench.h"

NOINLINE double *kernel_wave(int steps, int ny, int nx, const double *c2, double *cur,
                             double *old) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++) {
        int p = y * nx + x;
        double laplacian = cur[p - nx] + cur[p + nx] + cur[p - 1] + cur[p + 1] - 4.0 * cur[p];
        old[p] = 2.0 * cur[p] - old[p] + c2[p] * laplacian;
      }
    double *swap = cur;
    cur = old;
    old = swap;
  }
  return cur;
}

int main(int argc, char **argv) {
  int ny = SIZE(2700, 37), nx = SIZE(3100, 45), steps = SIZE(60, 9);
  double *c2 = NEW(double, (ny * nx)), *a = NEW(double, (ny * nx)), *b = NEW(double, (ny * nx));
  fill_double(c2, ny * nx, 0.1, 0.4);
  fill_double(a, ny * nx, 1, 2);
  memcpy(b, a, sizeof(double) * ny * nx);
  double t0 = now();
  double *result = kernel_wave(steps, ny, nx, c2, a, b);
  report(result, sizeof(double) * ny * nx, now() - t0);
  free(c2), free(a), free(b);
}
