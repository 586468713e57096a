// A callee that the linker or the loader may replace stays a call. The last two builds are the controls.
// RUN: %lanes_ir -fPIC | FileCheck %s --check-prefix=CALL
// RUN: %lanes_ir -fPIC -fsemantic-interposition | FileCheck %s --check-prefix=CALL
// RUN: %lanes_ir -DKIND=weak | FileCheck %s --check-prefix=CALL
// RUN: %lanes_ir -fPIC -fvisibility=hidden | FileCheck %s --check-prefix=LANES
// RUN: %lanes_ir -fPIE | FileCheck %s --check-prefix=LANES
// CALL-LABEL: define {{.*}}@kernel(
// CALL-NOT: fdiv
// CALL: call {{.*}}@shape(
// CALL-NOT: fdiv
// LANES: fdiv <{{[0-9]+}} x double>
#include "case.h"

#ifndef KIND
#define KIND
#endif

KERNEL __attribute__((KIND)) double shape(double x) { return (x * x + 1) / (x + 2); }

void kernel(long n, double *A) {
  for (long i = 0; i < n; i++)
    A[i] = shape(A[i]);
}
