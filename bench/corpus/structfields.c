// Vertical recursive (IIR) blur of an 8-bit image in fixed point: down each column, then back up.
// Idiom structfields: sizes, strides and data pointers are read from struct fields inside the
// loops.
#include "../bench.h"

typedef struct {
  int width, height, stride;
  unsigned char *pixels;
} Image;

NOINLINE void kernel_recursive_blur(const Image *src, Image *dst, int keep) {
  for (int x = 0; x < src->width; x++) {
    dst->pixels[x] = src->pixels[x];
    for (int y = 1; y < src->height; y++)
      dst->pixels[y * dst->stride + x] = (keep * dst->pixels[(y - 1) * dst->stride + x] +
                                          (256 - keep) * src->pixels[y * src->stride + x] + 128) >>
                                         8;
    for (int y = src->height - 2; y >= 0; y--)
      dst->pixels[y * dst->stride + x] = (keep * dst->pixels[(y + 1) * dst->stride + x] +
                                          (256 - keep) * dst->pixels[y * dst->stride + x] + 128) >>
                                         8;
  }
}

int main(int argc, char **argv) {
  int w = SIZE(6000, 41), h = SIZE(4000, 29), stride = SIZE(6016, 45), passes = SIZE(2, 7);
  Image a = {w, h, stride, NEW(unsigned char, (h * stride))};
  Image b = {w, h, stride, NEW(unsigned char, (h * stride))};
  fill_bytes(a.pixels, h * stride);
  Image *src = &a, *dst = &b;
  double t0 = now();
  for (int p = 0; p < passes; p++) {
    kernel_recursive_blur(src, dst, 90 + 5 * p);
    Image *t = src;
    src = dst, dst = t;
  }
  report(src->pixels, h * stride, now() - t0);
  free(a.pixels), free(b.pixels);
}
