#include <cstdio>
#include <numeric>
#include <vector>

using Matrix = std::vector<double>;

[[gnu::noinline]] void multiply(std::size_t n, const Matrix &A, const Matrix &B, Matrix &C) {
  for (std::size_t i = 0; i < n; i++)
    for (std::size_t j = 0; j < n; j++)
      for (std::size_t k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}

int main() {
  volatile std::size_t n = 200;
  Matrix A(n * n, 1), B(n * n, 2), C(n * n);
  multiply(n, A, B, C);
  std::printf("sum %.0f\n", std::accumulate(C.begin(), C.end(), 0.0));
}
