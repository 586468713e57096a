// A failed allocation does not show in errno, even if LLVM optimizes the new code afterwards.
// LLVM takes malloc to leave errno alone, and so removes the store that restores it.
// XFAIL: *
// RUN: %same_output %S/failing_allocator.c --options 'force;only=kernel;expand=maximal' \
// RUN:   -Wl,--wrap=malloc -DSHOW_ERRNO --ssa
