// A program without the C library links. The loops that need the heap give way to the original, and
// under `max-bytes=0` there are new loops that need none. The program brings its own `write`.
// DEFINE: %{bare} = %same_output %s -march=native -nostdlib -static
// RUN: %{bare} | FileCheck %s
// RUN: %{bare} --options max-bytes=0 | FileCheck %s --check-prefix=NO-HEAP
// CHECK: remark: {{.*}}packed
// CHECK: kernel: original
// NO-HEAP: kernel: optimized
__attribute__((noinline)) void kernel(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}
static double A[10000], B[10000], C[10000];
volatile int size = 100;
__attribute__((nodebug)) long write(int file, const void *bytes, unsigned long count) {
  long result = 1;
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"(file), "S"(bytes), "d"(count)
                   : "rcx", "r11", "memory");
  return result;
}
__attribute__((force_align_arg_pointer)) void _start(void) {
  for (int i = 0; i < 10000; i++)
    A[i] = i % 7, B[i] = i % 5;
  kernel(size, A, B, C);
  for (int i = 0; i < 10000; i += 99)
    write(1, &(char){'a' + (long)C[i] % 26}, 1);
  __asm__ volatile("syscall" ::"a"(60), "D"(0));
}
