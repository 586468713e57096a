// Every version serves every size with the same bits, also sizes that it was not made for.
// RUN: env ORTHANT_ROTATE_VERSIONS=1 %same_output %s --options 'profile;only=kernel' | FileCheck %s
// RUN: env ORTHANT_ROTATE_VERSIONS=1 %same_output %s --options 'profile;only=kernel' -march=native | FileCheck %s
// CHECK: the original loops: {{[1-9][0-9]*}} in
// CHECK-NEXT: the version for large sizes: {{[1-9][0-9]*}} in
// CHECK: the version for a short 'm': {{[1-9][0-9]*}} in
#include "case.h"
#include "Inputs/product.h"

int main(void) {
  // A nest has at most four versions.
  for (int turn = 0; turn < 16; turn++) {
    static const int sizes[][3] = {{67, 53, 71}, {1, 301, 299}, {301, 1, 299}, {301, 299, 1}};
    multiply(sizes[turn / 4][0], sizes[turn / 4][1], sizes[turn / 4][2]);
  }
}
