// Deriche's recursive filter for vertical edges: a derivative along the rows, then smoothing along
// the columns, each the sum of a causal and an anticausal second-order recurrence.
// Form: float, run-time sizes, flat arrays, filter state in scalars.
#include "../bench.h"
#include <math.h>

NOINLINE void kernel_edge_filter(int h, int w, float alpha, const float *image, float *slope,
                                 float *edges) {
  float e = expf(-alpha), b1 = 2 * e, b2 = -e * e;
  float gain = (1 - e) * (1 - e);
  for (int i = 0; i < h; i++) {
    float x1 = 0, y1 = 0, y2 = 0;
    for (int j = 0; j < w; j++) {
      float y = x1 + b1 * y1 + b2 * y2;
      slope[i * w + j] = y;
      x1 = image[i * w + j], y2 = y1, y1 = y;
    }
    x1 = y1 = y2 = 0;
    for (int j = w - 1; j >= 0; j--) {
      float y = x1 + b1 * y1 + b2 * y2;
      slope[i * w + j] = gain * (y - slope[i * w + j]);
      x1 = image[i * w + j], y2 = y1, y1 = y;
    }
  }
  float a0 = gain / (1 + 2 * alpha * e - e * e);
  float a1 = a0 * e * (alpha - 1), a2 = a0 * e * (alpha + 1), a3 = a0 * b2;
  for (int j = 0; j < w; j++) {
    float x1 = 0, x2 = 0, y1 = 0, y2 = 0;
    for (int i = 0; i < h; i++) {
      float y = a0 * slope[i * w + j] + a1 * x1 + b1 * y1 + b2 * y2;
      edges[i * w + j] = y;
      x1 = slope[i * w + j], y2 = y1, y1 = y;
    }
    x1 = y1 = y2 = 0;
    for (int i = h - 1; i >= 0; i--) {
      float y = a2 * x1 + a3 * x2 + b1 * y1 + b2 * y2;
      edges[i * w + j] += y;
      x2 = x1, x1 = slope[i * w + j], y2 = y1, y1 = y;
    }
  }
}

int main(int argc, char **argv) {
  int h = SIZE(2160, 37), w = SIZE(2600, 53), frames = SIZE(3, 2);
  float *image = NEW(float, (h * w)), *slope = NEW(float, (h * w)), *edges = NEW(float, (h * w));
  fill_float(image, h * w, 0, 1);
  double start = now();
  for (int frame = 0; frame < frames; frame++)
    kernel_edge_filter(h, w, 0.6f, image, slope, edges);
  report(edges, sizeof(float) * h * w, now() - start);
  free(image), free(slope), free(edges);
}
