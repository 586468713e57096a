// A counter's step is loaded behind the inner loop that uses the counter.
// RUN: %frontend %s | %opt -passes='mem2reg,orthant<force>' -pass-remarks=orthant \
// RUN:   -pass-remarks-missed=orthant -disable-output 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='internal error'
// CHECK: late_step.c:10:3: left as is:
struct view { int rows, gap; };

void kernel(struct view *view, int n, unsigned *C) {
  int at = 0;
  for (int i = 0; i < view->rows; i++) {
    for (int j = 0; j < n; j++)
      C[at++] = 1;
    at += view->gap;
  }
}
