// The pointers of a std::vector are hoisted, and the guard shows that at() does not throw.
// Without inlining at() is an unknown call, so there is no run after mem2reg alone.
// RUN: %forced | %check_trace
// CHECK: kernel: optimized
// CHECK: kernel: original
#include <cstdio>
#include <stdexcept>
#include <vector>

extern "C" __attribute__((noinline)) void kernel(size_t n, size_t m, std::vector<double> &a,
                                                 const std::vector<double> &b) {
  for (size_t j = 0; j < m; j++)
    for (size_t i = 0; i < n; i++)
      a.at(i * m + j) += b.at(j) * i;
}

int main() {
  std::vector<double> a(23 * 41, 1), b(41, 2);
  kernel(23, 41, a, b);
  try {
    kernel(24, 41, a, b);
  } catch (const std::out_of_range &) {
    puts("thrown");
  }
  for (double each : a)
    printf("%a\n", each);
}
