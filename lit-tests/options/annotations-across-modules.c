// A mark holds when LTO inlines the function into another module.
// DEFINE: %{build} = env ORTHANT_OPTIONS=trace %clang -O3 -fuse-ld=lld \
// DEFINE:   -Wl,--load-pass-plugin=%plugin %s %inputs/main.c -o %t
// RUN: %{build} -flto=thin -DMARK=on && %t 2>&1 | grep 'main: optimized'
// RUN: %{build} -flto=thin -DMARK=off && %t 2>&1 | not grep orthant
// RUN: %{build} -flto=full -DMARK=on && %t 2>&1 | grep ': optimized'
// RUN: %{build} -flto=full -DMARK=off && %t 2>&1 | not grep orthant

#define TEXT(word) #word
#define ANNOTATE(word) annotate("orthant." TEXT(word))

__attribute__((always_inline, ANNOTATE(MARK))) void multiply(int n, const double *A,
                                                             const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}
