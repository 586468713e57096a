// One level of the 2-D Haar wavelet transform: all rows, then all columns (an odd last line is
// dropped).
// Idiom divparam: loop bounds and subscripts contain w/2 and h/2.
#include "../bench.h"

NOINLINE void kernel_haar(int h, int w, const float *img, float *tmp, float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w / 2; x++) {
      float a = img[y * w + 2 * x], b = img[y * w + 2 * x + 1];
      tmp[y * w + x] = 0.5f * (a + b);
      tmp[y * w + w / 2 + x] = 0.5f * (a - b);
    }
  for (int x = 0; x < w; x++)
    for (int y = 0; y < h / 2; y++) {
      float a = tmp[2 * y * w + x], b = tmp[(2 * y + 1) * w + x];
      out[y * w + x] = 0.5f * (a + b);
      out[(h / 2 + y) * w + x] = 0.5f * (a - b);
    }
}

int main(int argc, char **argv) {
  int h = SIZE(3600, 37), w = SIZE(4500, 43), frames = SIZE(3, 7);
  float *img = NEW(float, (h * w)), *tmp = NEW(float, (h * w)), *out = NEW(float, (h * w));
  fill_float(img, h * w, 0, 255);
  double t0 = now();
  for (int f = 0; f < frames; f++)
    kernel_haar(h, w, img, tmp, out);
  report(out, sizeof(float) * h * w, now() - t0);
  free(img), free(tmp), free(out);
}
