// Remarks speak of fields, vectors and functions as the source does, once, and at the user's line.
// RUN: %clangxx -O2 -g -fno-caret-diagnostics -Rpass=orthant -Rpass-missed=orthant -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s --implicit-check-not=remark:
#include <algorithm>
#include <vector>

struct Image {
  int width, height;
  float *pixels;
};

// CHECK-DAG: names.cpp:[[@LINE+2]]:3: remark: reordered the loops to (y, x){{.*}}'{{src|dst}}->pixels' and '{{src|dst}}->pixels' do not overlap [
void brighten(Image *dst, const Image *src) {
  for (int x = 0; x < src->width; x++)
    for (int y = 0; y < src->height; y++)
      dst->pixels[y * dst->width + x] += src->pixels[y * src->width + x];
}

struct Grid {
  std::size_t n;
  std::vector<double> cells;
  void add(const std::vector<double> &other);
};

// CHECK-DAG: names.cpp:[[@LINE+2]]:3: remark: reordered the loops to (row, column){{.*}} {{'cells' and 'other'|'other' and 'cells'}} do not
void Grid::add(const std::vector<double> &other) {
  for (std::size_t column = 0; column < n; column++)
    for (std::size_t row = 0; row < n; row++)
      cells[row * n + column] += other[row * n + column];
}

namespace io {
void log_row(int, const double *);
}

// Inlined twice.
// CHECK-DAG: names.cpp:[[@LINE+5]]:5: remark: left as is: the call to 'io::log_row' may write memory
static inline __attribute__((always_inline)) void scale(int n, double *A) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      A[i * n + j] *= 2;
    io::log_row(i, A);
  }
}
void first(int n, double *A) { scale(n, A); }
void second(int n, double *A) { scale(2 * n, A); }

// A library's nest is reported where it is inlined, and not at all in the library's own functions.
// CHECK-DAG: names.cpp:[[@LINE+2]]:{{[0-9]+}}: remark: left as is:
void visit(std::vector<std::vector<double>> &rows) {
  std::for_each(rows.begin(), rows.end(), [](auto &row) { for (double &x : row) x *= 2; });
}
void order(std::vector<int> &all) { std::sort(all.begin(), all.end()); }
