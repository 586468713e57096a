// Implicit diffusion along y: one tridiagonal (Thomas) solve per grid column, variable
// coefficients.
// Idiom scratchrow: one scratch vector is reused by every column and blocks interchange until
// expanded.
#include "../bench.h"

NOINLINE void kernel_thomas(int ny, int nx, const double *kappa, double *u, double *gamma) {
  for (int x = 0; x < nx; x++) {
    double pivot = 1.0 + 2.0 * kappa[x];
    gamma[0] = -kappa[x] / pivot;
    u[x] /= pivot;
    for (int y = 1; y < ny; y++) {
      double k = kappa[y * nx + x];
      pivot = 1.0 + 2.0 * k + k * gamma[y - 1];
      gamma[y] = -k / pivot;
      u[y * nx + x] = (u[y * nx + x] + k * u[(y - 1) * nx + x]) / pivot;
    }
    for (int y = ny - 2; y >= 0; y--)
      u[y * nx + x] -= gamma[y] * u[(y + 1) * nx + x];
  }
}

int main(int argc, char **argv) {
  int ny = SIZE(2100, 33), nx = SIZE(2500, 41), steps = SIZE(7, 7);
  double *kappa = NEW(double, (ny * nx)), *u = NEW(double, (ny * nx)), *gamma = NEW(double, ny);
  fill_double(kappa, ny * nx, 0.1, 0.9);
  fill_double(u, ny * nx, 1, 2);
  double t0 = now();
  for (int s = 0; s < steps; s++)
    kernel_thomas(ny, nx, kappa, u, gamma);
  report(u, sizeof(double) * ny * nx, now() - t0);
  free(kappa), free(u), free(gamma);
}
