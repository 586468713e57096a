// The rows always run into each other, so the new loops would be dead code.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// MODEL: nest 0 of 'kernel':
// MODEL-NEXT: the new loops could never run: they require that subscripts of 'A' stay in their rows
void kernel(long n, long m, double *A) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m + 5; j++)
      A[i * m + j] += i;
}
