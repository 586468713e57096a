// Direct-sum gravitational accelerations of N softened point masses.
// Idiom scalartemp: three scalar accumulators and several scalar temporaries per pair.
#include "../bench.h"
#include <math.h>

NOINLINE void kernel_gravity(int n, float eps2, const float *x, const float *y, const float *z,
                             const float *mass, float *acc) {
  for (int i = 0; i < n; i++) {
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int j = 0; j < n; j++) {
      float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      float r2 = dx * dx + dy * dy + dz * dz + eps2;
      float scale = mass[j] / (r2 * sqrtf(r2));
      ax += scale * dx;
      ay += scale * dy;
      az += scale * dz;
    }
    acc[3 * i] = ax;
    acc[3 * i + 1] = ay;
    acc[3 * i + 2] = az;
  }
}

int main(int argc, char **argv) {
  int n = SIZE(14000, 43);
  float *x = NEW(float, n), *y = NEW(float, n), *z = NEW(float, n);
  float *mass = NEW(float, n), *acc = NEW(float, 3 * n);
  fill_float(x, n, -1, 1);
  fill_float(y, n, -1, 1);
  fill_float(z, n, -1, 1);
  fill_float(mass, n, 0.5, 2);
  double t0 = now();
  kernel_gravity(n, 1e-3f, x, y, z, mass, acc);
  report(acc, sizeof(float) * 3 * n, now() - t0);
  free(x), free(y), free(z), free(mass), free(acc);
}
