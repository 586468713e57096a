// Corner response of an image: gradients, their products, 3x3 window sums, determinant minus trace
// term.
// Idiom pipeline: four producer-consumer nests with full-size local intermediates that want fusing.
#include "../bench.h"

static float window(const float *p, int w, int y, int x) {
  float sum = 0.0f;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      sum += p[(y + dy) * w + x + dx];
  return sum;
}

NOINLINE void kernel_corners(int h, int w, const float *img, float *response) {
  size_t bytes = sizeof(float) * h * w;
  float *gx = malloc(bytes), *gy = malloc(bytes);
  float *xx = malloc(bytes), *xy = malloc(bytes), *yy = malloc(bytes);
  if (!gx || !gy || !xx || !xy || !yy)
    abort();
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      gx[y * w + x] = 0.5f * (img[y * w + x + 1] - img[y * w + x - 1]);
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      gy[y * w + x] = 0.5f * (img[(y + 1) * w + x] - img[(y - 1) * w + x]);
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      xx[y * w + x] = gx[y * w + x] * gx[y * w + x];
      xy[y * w + x] = gx[y * w + x] * gy[y * w + x];
      yy[y * w + x] = gy[y * w + x] * gy[y * w + x];
    }
  for (int y = 2; y < h - 2; y++)
    for (int x = 2; x < w - 2; x++) {
      float a = window(xx, w, y, x), b = window(xy, w, y, x), c = window(yy, w, y, x);
      response[y * w + x] = a * c - b * b - 0.04f * (a + c) * (a + c);
    }
  free(gx), free(gy), free(xx), free(xy), free(yy);
}

int main(int argc, char **argv) {
  int h = SIZE(3000, 35), w = SIZE(4000, 45), frames = SIZE(3, 7);
  float *img = NEW(float, (h * w)), *response = NEW(float, (h * w));
  fill_float(img, h * w, 0, 255);
  double t0 = now();
  for (int f = 0; f < frames; f++)
    kernel_corners(h, w, img, response);
  report(response, sizeof(float) * h * w, now() - t0);
  free(img), free(response);
}
