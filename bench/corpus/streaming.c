// One unit-stride sweep with no reuse beyond a row: already in its best order.
#include "../bench.h"

NOINLINE void kernel(int h, int w, const float *in, float *out) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      out[y * w + x] =
          in[y * w + x - 1] + in[y * w + x + 1] + in[(y - 1) * w + x] + in[(y + 1) * w + x];
}

int main(int argc, char **argv) {
  int h = SIZE(3001, 19), w = SIZE(4099, 23), sweeps = SIZE(50, 1);
  float *in = NEW(float, (h * w)), *out = NEW(float, (h * w));
  fill_float(in, h * w, 0, 1);
  double start = now();
  for (int sweep = 0; sweep < sweeps; sweep++)
    kernel(h, w, in, out);
  report(out, h * w * sizeof *out, now() - start);
}
