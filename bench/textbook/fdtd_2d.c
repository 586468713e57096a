// Yee's scheme for transverse magnetic waves in a conducting box, driven along its first row.
// Form: float, run-time sizes, flat arrays.
#include "../bench.h"

NOINLINE void kernel_fdtd_2d(int steps, int nx, int ny, float courant, const float *source,
                             float *ez, float *hx, float *hy) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < nx; i++)
      for (int j = 0; j < ny - 1; j++)
        hx[i * ny + j] -= courant * (ez[i * ny + j + 1] - ez[i * ny + j]);
    for (int i = 0; i < nx - 1; i++)
      for (int j = 0; j < ny; j++)
        hy[i * ny + j] += courant * (ez[(i + 1) * ny + j] - ez[i * ny + j]);
    for (int i = 1; i < nx - 1; i++)
      for (int j = 1; j < ny - 1; j++)
        ez[i * ny + j] += courant * ((hy[i * ny + j] - hy[(i - 1) * ny + j]) -
                                     (hx[i * ny + j] - hx[i * ny + j - 1]));
    for (int j = 0; j < ny; j++)
      ez[j] = source[t];
  }
}

int main(int argc, char **argv) {
  int steps = SIZE(52, 9), nx = SIZE(1900, 37), ny = SIZE(2100, 53);
  float *source = NEW(float, steps), *ez = NEW(float, (nx * ny));
  float *hx = NEW(float, (nx * ny)), *hy = NEW(float, (nx * ny));
  fill_float(source, steps, -1, 1);
  // Noise everywhere: a wave front that entered an empty box would be led by denormals.
  for (int i = 1; i < nx - 1; i++)
    fill_float(&ez[i * ny + 1], ny - 2, -1, 1);
  double start = now();
  kernel_fdtd_2d(steps, nx, ny, 0.5f, source, ez, hx, hy);
  double seconds = now() - start;
  print_hash(hx, sizeof(float) * nx * ny);
  print_hash(hy, sizeof(float) * nx * ny);
  report(ez, sizeof(float) * nx * ny, seconds);
  free(source), free(ez), free(hx), free(hy);
}
