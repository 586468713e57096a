// Compile and link flags on one command line name the plugin twice. It runs once.
// RUN: %clang -O3 -fpass-plugin=%plugin -Rpass-missed=orthant -c %s -o %t.o 2>&1 \
// RUN:   | grep 'remark: left as is' | count 1

// A second copy from another path does not break the build.
// RUN: cp %plugin %t.so
// RUN: %clang -O3 -fpass-plugin=%t.so -mllvm -orthant-trace %inputs/kernel.c %inputs/main.c -o %t
// RUN: %t 2>&1 | %ran_optimized

void unknown(void);

void refused(int n, double *A) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      A[i * n + j] = 0;
      unknown();
    }
}
