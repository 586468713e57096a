// Walks that choose among several links, as in a search tree. A PHI there refers to values further
// down the loop, which the model has not reached yet.
// RUN: %clang -O2 -mllvm -orthant-force -Rpass-missed=orthant -c %s -o %t.o 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not='internal error'
// CHECK: left as is: a loop ends, or the nest is left, on a test that depends on data
// CHECK: left as is: a loop ends, or the nest is left, on a test that depends on data
struct node {
  long key;
  struct node *right, *left;
  int flags;
  struct node **list;
  char op;
};

int in_forest(struct node *forest, long key) {
  for (struct node *tree = forest; tree; tree = tree->right) {
    struct node *p = tree->left;
    while (p) {
      if (p->key < key)
        p = p->right;
      else if (p->key > key)
        p = p->left;
      else
        return 1;
    }
  }
  return 0;
}

struct node *skip(struct node *p) {
  while (p && (p->flags & 6)) {
    if (p->flags & 4)
      p = p->list[0];
    else if (p->op == 3)
      p = p->left;
    else
      break;
  }
  return p;
}
