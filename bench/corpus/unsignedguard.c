// Depthwise convolution layer with bias and zero padding ("same" output size).
// Idiom unsignedguard: boundary tests of the form (unsigned)(x+dx) < (unsigned)w.
#include "../bench.h"

NOINLINE void kernel_depthwise(int channels, int h, int w, int k, const float *in,
                               const float *filter, const float *bias, float *out) {
  int pad = k / 2;
  for (int c = 0; c < channels; c++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        float acc = bias[c];
        for (int ky = 0; ky < k; ky++)
          for (int kx = 0; kx < k; kx++) {
            int iy = y + ky - pad, ix = x + kx - pad;
            if ((unsigned)iy < (unsigned)h && (unsigned)ix < (unsigned)w)
              acc += filter[(c * k + ky) * k + kx] * in[(c * h + iy) * w + ix];
          }
        out[(c * h + y) * w + x] = acc;
      }
}

int main(int argc, char **argv) {
  int channels = SIZE(96, 7), h = SIZE(300, 19), w = SIZE(380, 37), k = SIZE(7, 7);
  int total = channels * h * w;
  float *in = NEW(float, total), *out = NEW(float, total);
  float *filter = NEW(float, channels * k * k), *bias = NEW(float, channels);
  fill_float(in, total, -1, 1);
  fill_float(filter, channels * k * k, -1, 1);
  fill_float(bias, channels, -1, 1);
  double t0 = now();
  kernel_depthwise(channels, h, w, k, in, filter, bias, out);
  report(out, sizeof(float) * total, now() - t0);
  free(in), free(out), free(filter), free(bias);
}
