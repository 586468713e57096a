// The estimate at the real sizes picks the version, and a small call does not get that far.
// RUN: %same_output %s --options 'profile;choose=model;only=kernel' | FileCheck %s --check-prefix=LARGE
// RUN: %t.ours 1 1000 1000 2>&1 | FileCheck %s --check-prefix=SHORT --implicit-check-not=large
// RUN: %t.ours 3 3 3 2>&1 | FileCheck %s --check-prefix=SMALL --implicit-check-not=version
// RUN: %t.plain 1 1000 1000 > %t.expected && %t.ours 1 1000 1000 2>/dev/null | diff %t.expected -
// LARGE: the version for large sizes: 1 in {{.*}} 1 by the estimate, 0 by the clock, 0 on trial
// SHORT: kernel: optimized
// SHORT: orthant: the version for a short 'm': 1 in {{.*}} 1 by the estimate
// SMALL: kernel: original
// SMALL: orthant: 1 failed the check that the sizes are large enough to gain
//
// RUN: %clang -O3 -g -mllvm -orthant-only=kernel -foptimization-record-file=%t.yaml \
// RUN:   -foptimization-record-passes=orthant -c %s -o %t.o
// RUN: FileCheck %s --check-prefix=RECORD < %t.yaml
// RECORD: - Version: large sizes
// RECORD: - Version: 'a short ''m'''
#include "case.h"
#include "Inputs/product.h"

int main(int count, char **words) {
  int sizes[3] = {301, 299, 300};
  for (int i = 1; i < count; i++)
    sizes[i - 1] = atoi(words[i]);
  multiply(sizes[0], sizes[1], sizes[2]);
}
