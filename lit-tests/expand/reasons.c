// Each array that maximal expansion leaves alone gets its reason in the remark.
// RUN: %frontend %s | %opt -passes='mem2reg,orthant<force;expand=maximal>' -pass-remarks=orthant \
// RUN:   -disable-output 2>&1 | FileCheck %s

// CHECK: did not expand 'B': all its writes depend on data
void uncertain(long n, const double *restrict A, double *restrict B) {
  for (long i = 0; i < n; i++)
    if (A[i] > 0)
      B[0] = A[i];
}

// CHECK: did not expand 'B': it is accessed with several types
void punned(long n, double *restrict A, double *restrict B) {
  for (long i = 0; i < n; i++) {
    B[0] = i;
    A[i] = *(unsigned char *)B;
  }
}

// CHECK: did not expand 'B': a read has too many sources
#define FOUR(k) B[k] = i, B[k + 1] = i, B[k + 2] = i, B[k + 3] = i
void sources(double *restrict A, double *restrict B) {
  for (long i = 0; i < 20; i++) {
    FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16);
    A[i] = B[i];
  }
}
