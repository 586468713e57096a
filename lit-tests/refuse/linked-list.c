// A link looks like a row pointer whose table is the link before it. Tracing that has to end.
// RUN: %clang -O2 -mllvm -orthant-force -Rpass-missed=orthant -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK-COUNT-3: remark: left as is:
struct node {
  struct node *next;
  double *row;
  int size;
};

int total(struct node *p) {
  int sum = 0;
  for (; p; p = p->next)
    sum += p->size;
  return sum;
}

void counted(int n, struct node *p) {
  for (int i = 0; i < n; i++, p = p->next)
    p->size = i;
}

void ahead(int n, struct node *p) {
  for (int i = 0; i < n; i++) {
    p = p->next;
    p->row[i] = p->next->size;
  }
}
