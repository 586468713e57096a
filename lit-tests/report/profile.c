// The profile counts each version and each failed check, from several threads, and keeps errno.
// RUN: env ORTHANT_OPTIONS='profile;choose=model' %clang -O2 -g -pthread %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=orthant:
// RUN: env ORTHANT_OPTIONS='profile;choose=model' %clang -O2 -pthread %s -o %t
// RUN: %t 2>&1 | FileCheck %s --check-prefix=NODEBUG
// NODEBUG: orthant: kernel ({{.*}}profile.c, loop 1): optimized 400
#include "case.h"
#include <errno.h>
#include <pthread.h>

// CHECK: orthant: kernel ({{.*}}profile.c:[[@LINE+7]]): optimized 400 in {{[1-9][0-9]*\.[0-9]+}} ms,
// CHECK-SAME: original 5 in {{[0-9.]+}} ms
// CHECK-NEXT: orthant: the version for large sizes: 400 in {{[0-9.]+}} ms for an estimated
// CHECK-SAME: {{[1-9][0-9]*}} cycles; 400 by the estimate, 0 by the clock, 0 on trial
// CHECK-NEXT: orthant: 3 failed the check that the sizes are large enough to gain
// CHECK-NEXT: orthant: 2 failed the check that {{'A' and 'B'|'B' and 'A'}} do not overlap
KERNEL void kernel(int n, double *A, const double *B) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] += B[i * n + j];
}

KERNEL void never_called(int n, double *A) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] *= 2;
}

static void *work(void *unused) {
  double *A = doubles(160000), *B = doubles(160000);
  for (int round = 0; round < 100; round++)
    kernel(opaque(400), A, B);
  return unused;
}

int main(void) {
  pthread_t threads[4];
  for (int i = 0; i < opaque(4); i++)
    pthread_create(&threads[i], NULL, work, NULL);
  for (int i = 0; i < opaque(4); i++)
    pthread_join(threads[i], NULL);
  double *A = doubles(160001);
  *(volatile int *)&errno = 42;
  for (int round = 0; round < opaque(5); round++)
    kernel(opaque(round < 3 ? 4 : 400), A, A + 1);
  return *(volatile int *)&errno != 42;
}
