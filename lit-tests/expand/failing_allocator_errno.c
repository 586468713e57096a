// A failed allocation does not show in errno, even if LLVM optimizes the new code afterwards.
// RUN: %same_output %S/failing_allocator.c --options 'force;only=kernel;expand=maximal' \
// RUN:   -Wl,--wrap=malloc -DSHOW_ERRNO --ssa
