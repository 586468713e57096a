// Each limit refuses a nest that is past it, by name.
// DEFINE: %{outer} = %opt -passes='mem2reg,print<orthant>' -orthant-force -disable-output 2>&1
// RUN: %frontend %s -DDEPTH | %{outer} | FileCheck %s --check-prefix=DEPTH
// RUN: %frontend %s -DBLOCKS | %{outer} | FileCheck %s --check-prefix=BLOCKS
// RUN: %frontend %s -DINSTRUCTIONS | %{outer} | FileCheck %s --check-prefix=INSTRUCTIONS
// RUN: %frontend %s -DSTORES | %{outer} | FileCheck %s --check-prefix=STORES
// RUN: %frontend %s -DSTATEMENTS | %{outer} -orthant-expand=off | FileCheck %s --check-prefix=STATEMENTS
// RUN: %frontend %s -DPARAMETERS | %{outer} | FileCheck %s --check-prefix=PARAMETERS
// RUN: %frontend %s -DPIECES | %{outer} | FileCheck %s --check-prefix=PIECES
// RUN: %frontend %s -DNESTS | %{outer} | FileCheck %s --check-prefix=NESTS
// RUN: %frontend %s -DCODE | %{outer} | FileCheck %s --check-prefix=CODE
// RUN: %frontend %s -DCOUNTERS | %{outer} | FileCheck %s --check-prefix=COUNTERS
// clang-format off
#define X5(f, k) f(5 * (k)) f(5 * (k) + 1) f(5 * (k) + 2) f(5 * (k) + 3) f(5 * (k) + 4)
#define X25(f, k) X5(f, 5 * k) X5(f, 5 * k + 1) X5(f, 5 * k + 2) X5(f, 5 * k + 3) X5(f, 5 * k + 4)
#define X100(f) X25(f, 0) X25(f, 1) X25(f, 2) X25(f, 3)
#define LOOP(i) for (long i = 0; i < n; i++)

void kernel(long n, double x, double *restrict A, const long *restrict p) {
#if DEPTH
  // DEPTH: more than 8 nested loops
  LOOP(a) LOOP(b) LOOP(c) LOOP(d) LOOP(e) LOOP(f) LOOP(g) LOOP(h) LOOP(i) A[i] = 1;
#elif BLOCKS
  // BLOCKS: more than 256 basic blocks
#define STEP(k) if (A[i] > k) A[i] = k;
  LOOP(i) { X100(STEP) X100(STEP) }
#elif INSTRUCTIONS
  // INSTRUCTIONS: more than 5000 instructions
#define STEP(k) A[i] = A[i] / x + A[i] / x - A[i] / x;
  LOOP(i) { X100(STEP) X100(STEP) X100(STEP) X100(STEP) }
#elif STORES
  // STORES: more than 384 stores
#define STEP(k) *A = x;
  LOOP(i) { X100(STEP) X100(STEP) X100(STEP) X100(STEP) }
#elif STATEMENTS
  // STATEMENTS: more than 96 statements
#define STEP(k) __builtin_memset(A + i, k, 16);
  LOOP(i) { X100(STEP) }
#elif PARAMETERS
  // PARAMETERS: more than 24 parameters in its bounds and conditions
#define STEP(k) +p[k]
  LOOP(i) if (i > 0 X25(STEP, 0)) A[i] = x;
#elif PIECES
  // PIECES: more than 16 cases in the conditions around a statement
#define STEP(k) || i == (k) * (k) * 3
  LOOP(i) if (0 X25(STEP, 0)) A[i] = x;
#elif NESTS
  // Six nests make a region, and the seventh starts the next.
  // NESTS: nest 0 of
  // NESTS: statement {{.*}}S5[
  // NESTS-NOT: S6[
  // NESTS: nest {{[0-9]+}} of
#define STEP(k) LOOP(i) A[i] += k;
  X5(STEP, 0) STEP(5) STEP(6)
#elif CODE
  // CODE: more than 20000 operations once it is rewritten
#define STEP(k) y = y * x + k;
#define STORE(k) if (i == 2 * (k)) A[i] = y;
  LOOP(i) {
    double y = i;
    X100(STEP) X100(STEP) X100(STEP) X100(STEP) X100(STEP) X100(STEP) X100(STEP) X100(STEP)
    X25(STORE, 0)
  }
#elif COUNTERS
  // COUNTERS: the counters of the new loops might not fit 64 bits
  for (long i = 0; i < 100000 * n; i++)
    A[i] = i;
#endif
}
