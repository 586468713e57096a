// Annotations turn the optimizer off, or on, for the loops of a function, wherever they end up.
// RUN: %same_output %s | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not=orthant:
// RUN: %same_output %s --options marked-only | FileCheck %s --implicit-check-not=orthant:

// RUN: for flags in -flto=thin -flto=full; do \
// RUN:   env ORTHANT_OPTIONS=trace %clang -O3 $flags -fuse-ld=lld -Wl,--load-pass-plugin=%plugin %s -o %t && \
// RUN:   %t 2>&1 | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not=orthant: && \
// RUN:   env ORTHANT_OPTIONS='trace;marked-only' \
// RUN:     %clang -O3 $flags -fuse-ld=lld -Wl,--load-pass-plugin=%plugin %s -o %t && \
// RUN:   %t 2>&1 | FileCheck %s --implicit-check-not=orthant: || exit; \
// RUN: done
#include "case.h"

#define ON __attribute__((annotate("orthant.on")))
#define OFF __attribute__((annotate("orthant.off")))
#define PARAMETERS int n, const double *A, const double *B, double *C
#define PRODUCT                                                                                    \
  for (int i = 0; i < n; i++)                                                                      \
    for (int j = 0; j < n; j++)                                                                    \
      for (int k = 0; k < n; k++)                                                                  \
  C[i * n + j] += A[i * n + k] * B[k * n + j]

// ALL: orthant: plain: optimized
KERNEL void plain(PARAMETERS) { PRODUCT; }
// ALL: orthant: foreign: optimized
KERNEL __attribute__((annotate("other"))) void foreign(PARAMETERS) { PRODUCT; }
// CHECK: orthant: on: optimized
KERNEL ON void on(PARAMETERS) { PRODUCT; }
KERNEL OFF void off(PARAMETERS) { PRODUCT; }
KERNEL ON OFF void both(PARAMETERS) { PRODUCT; }

// An annotated function takes its mark along when it is inlined, early or late.
static inline __attribute__((always_inline)) OFF void forced_off(PARAMETERS) { PRODUCT; }
static inline OFF void inline_off(PARAMETERS) { PRODUCT; }
static inline ON void inline_on(PARAMETERS) { PRODUCT; }
KERNEL ON void calls_forced_off(PARAMETERS) { forced_off(n, A, B, C); }
KERNEL ON void calls_off(PARAMETERS) { inline_off(n, A, B, C); }
// CHECK: orthant: calls_on: optimized
KERNEL void calls_on(PARAMETERS) {
  for (int round = 0; round < n / 64; round++)
    inline_on(n, A, B, C);
}

// It covers what was inlined into it, too.
static inline void helper(PARAMETERS) { PRODUCT; }
static inline OFF void middle_off(PARAMETERS) { helper(n, A, B, C); }
static inline ON void middle_on(PARAMETERS) { helper(n, A, B, C); }
KERNEL void through_off(PARAMETERS) { middle_off(n, A, B, C); }
// CHECK: orthant: through_on: optimized
KERNEL void through_on(PARAMETERS) { middle_on(n, A, B, C); }

int main(void) {
  void (*volatile kernels[])(PARAMETERS) = {
      plain, foreign, on, off, both, calls_forced_off, calls_off, calls_on, through_off, through_on};
  double *A = doubles(64 * 64), *B = doubles(64 * 64), *C = doubles(64 * 64);
  for (size_t each = 0; each < sizeof kernels / sizeof *kernels; each++)
    kernels[each](opaque(64), A, B, C);
  show(C, 64 * 64);
}
