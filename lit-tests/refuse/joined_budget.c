// Nests that are too much for one budget together are each tried with their own.
// RUN: %clang -O3 -march=skylake-avx512 -Rpass=orthant -Rpass-missed=orthant -c -o %t.o \
// RUN:   -DCONSTANT_SIZES %S/../../bench/textbook/edge_filter.c 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=budget
// CHECK-DAG: edge_filter.c:11:3: remark: distributed the statements
// CHECK-DAG: edge_filter.c:27:3: remark: distributed the statements
