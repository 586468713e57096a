// A streaming sweep is in its best order already, and stays as it is.
// RUN: %clang -O3 -Rpass-missed=orthant -S -emit-llvm %s -o - 2>&1 | FileCheck %s
// CHECK: left as is: the loops are in a good order already
// CHECK-NOT: orthant.finished
void kernel(int h, int w, const float *in, float *out) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = in[(y - 1) * w + x] + in[(y + 1) * w + x];
}
