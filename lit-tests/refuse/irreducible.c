// A jump into a loop is refused.
// RUN: %model | FileCheck %s --check-prefix=MODEL
// MODEL: left as is: the control flow is irreducible
void kernel(int n, double *A) {
  for (int i = 0; i < n; i++) {
    int j = 0;
    if (i % 2)
      goto middle;
    for (; j < n; j++) {
      A[j] += 1;
    middle:
      A[j] *= 2;
    }
  }
}
