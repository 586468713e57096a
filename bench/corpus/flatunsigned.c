// "Valid" 2-D correlation of an image with a square filter whose size is a run-time value.
// Idiom flatunsigned: flattened subscripts computed in 32-bit unsigned arithmetic.
#include "../bench.h"

NOINLINE void kernel_correlate(unsigned h, unsigned w, unsigned k, const float *img,
                               const float *taps, float *out) {
  unsigned oh = h - k + 1, ow = w - k + 1;
  for (unsigned y = 0; y < oh; y++)
    for (unsigned x = 0; x < ow; x++) {
      out[y * ow + x] = 0.0f;
      for (unsigned u = 0; u < k; u++)
        for (unsigned v = 0; v < k; v++)
          out[y * ow + x] += taps[u * k + v] * img[(y + u) * w + x + v];
    }
}

int main(int argc, char **argv) {
  unsigned h = SIZE(1800, 39), w = SIZE(2200, 45), k = SIZE(13, 7);
  unsigned count = (h - k + 1) * (w - k + 1);
  float *img = NEW(float, (h * w)), *taps = NEW(float, (k * k)), *out = NEW(float, count);
  fill_float(img, h * w, 0, 1);
  fill_float(taps, k * k, -1, 1);
  double t0 = now();
  kernel_correlate(h, w, k, img, taps, out);
  report(out, sizeof(float) * count, now() - t0);
  free(img), free(taps), free(out);
}
