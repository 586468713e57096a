// A link looks like a row pointer whose table is the link before it. Tracing that has to end.
// RUN: %clang -O2 -mllvm -orthant-force -Rpass-missed=orthant -c %s -o %t.o 2>&1 | FileCheck %s
struct node {
  struct node *next;
  double *row;
  int size;
};

int total(struct node *p) {
  int sum = 0;
  // CHECK: [[@LINE+1]]:{{.*}}left as is: a loop ends, or the nest is left, on a test that depends on data
  for (; p; p = p->next)
    sum += p->size;
  return sum;
}

void counted(int n, struct node *p) {
  for (int i = 0; i < n; i++, p = p->next)
    p->size = i; // CHECK: [[@LINE]]:{{.*}}left as is: an access goes through a pointer that changes
}

// CHECK: left as is: an access goes through a pointer that changes
void ahead(int n, struct node *p) {
  for (int i = 0; i < n; i++) {
    p = p->next;
    p->row[i] = p->next->size;
  }
}
