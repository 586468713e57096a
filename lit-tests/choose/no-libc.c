// The estimates and the clock call nothing: a program without the C library runs them.
// RUN: %same_output %s --options 'max-bytes=0;choose=measure' -ffreestanding -nostdlib -static | FileCheck %s
// RUN: llvm-objdump -d %t.ours | grep rdtsc
// RUN: %clang -O3 -ffreestanding -c %s -o %t.o && llvm-nm --undefined-only %t.o | not grep .
// CHECK: kernel: optimized
enum { N = 200 };
static double A[N * N], B[N * N];
volatile int size = N;

__attribute__((noinline)) void kernel(int n, double *A, const double *B) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i * n + j] += B[i * n + j];
}

__attribute__((nodebug)) long write(int file, const void *bytes, unsigned long count) {
  long result = 1;
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"(file), "S"(bytes), "d"(count)
                   : "rcx", "r11", "memory");
  return result;
}

__attribute__((force_align_arg_pointer)) void _start(void) {
  for (int i = 0; i < N * N; i++)
    B[i] = i % 7;
  for (int call = 0; call < 501; call++)
    kernel(size, A, B);
  for (int i = 0; i < N * N; i += 997)
    write(1, &(char){'a' + (long)A[i] % 26}, 1);
  __asm__ volatile("syscall" ::"a"(60), "D"(0));
}
