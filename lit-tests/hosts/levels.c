// Code that is not meant to be fast, or is meant to be small, stays byte for byte as it is.
// RUN: export ORTHANT_OPTIONS=force
// RUN: for flags in -O0 -O1 -Os -Oz '-O3 -DATTRIBUTE=minsize' '-O3 -DATTRIBUTE=cold' \
// RUN:     '-O3 -DATTRIBUTE=optnone'; do \
// RUN:   clang $flags -c %s -o %t.plain && %clang $flags -c %s -o %t.ours && \
// RUN:   cmp %t.plain %t.ours || exit; \
// RUN: done
// RUN: clang -O2 -c %s -o %t.plain && %clang -O2 -c %s -o %t.ours && not cmp %t.plain %t.ours

// Under LTO only the attribute `optsize` tells that the file was compiled with -Os.
// RUN: clang -Os -Xclang -disable-llvm-passes -emit-llvm -c %s -o %t.bc
// RUN: opt -passes='default<O3>' %t.bc -o %t.plain
// RUN: %opt -passes='default<O3>' %t.bc -o %t.ours
// RUN: cmp %t.plain %t.ours

#ifdef ATTRIBUTE
__attribute__((ATTRIBUTE))
#endif
#include "Inputs/kernel.c"
