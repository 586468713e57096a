// A nest that is called again and again puts a rival on trial. The calls take many times the rounds
// that earn a trial, on any machine; which version then wins is not checked.
// RUN: %same_output %s --options 'profile;only=kernel;choose=measure' | FileCheck %s
// RUN: %same_output %s --options 'profile;only=kernel;choose=model' | FileCheck %s --check-prefix=MODEL
// CHECK: kernel: optimized
// CHECK: by the clock, {{[1-9][0-9]*}} on trial
// MODEL: cycles; 1000 by the estimate, 0 by the clock, 0 on trial
#include "case.h"
#include "Inputs/product.h"

int main(void) {
  double *A = doubles(64 * 64), *C = doubles(64 * 64);
  for (int call = 0; call < 1000; call++)
    kernel(opaque(64), opaque(64), opaque(64), A, A, C);
  show(C, 64 * 64);
}
