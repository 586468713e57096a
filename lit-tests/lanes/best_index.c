// The samples are transposed into a panel, each lane searches, and the scatter follows in order.
// RUN: %native | %check_trace
// RUN: %avx2 | %check_trace
// RUN: %lanes_ir | FileCheck %s --check-prefix=IR
// CHECK: remark: ran s in {{[0-9]+}} lanes{{.*}} transposed 'sample'{{.*}} kept 'total' in order
// CHECK: kernel: optimized
// IR: fcmp olt <{{[0-9]+}} x double>
#include "case.h"

KERNEL void kernel(long n, long words, long dim, const double *sample, const double *book,
                   double *restrict total) {
  for (long s = 0; s < n; s++) {
    double least = 1e30;
    long pick = 0;
    for (long w = 0; w < words; w++) {
      double sum = 0;
      for (long k = 0; k < dim; k++)
        sum += sample[s * dim + k] * book[w * dim + k];
      if (sum < least)
        least = sum, pick = w;
    }
    total[pick] = total[pick] * 0.5 + least;
  }
}

int main(void) {
  double *total = doubles(7);
  kernel(opaque(45), opaque(7), opaque(5), doubles(45 * 5), doubles(50) + 11, total);
  show(total, 7);
}
