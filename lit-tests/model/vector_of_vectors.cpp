// The rows of a vector of vectors lie three pointers apart in their table.
// RUN: %same_output %s | FileCheck %s
// CHECK: jammed i by {{.*}}vectorized j by {{.*}}written rows overlap nothing
// CHECK: optimized
#include <cstdio>
#include <vector>

using Matrix = std::vector<std::vector<double>>;

__attribute__((noinline)) void kernel(const Matrix &A, const Matrix &B, Matrix &C) {
  size_t n = A.size(), p = B.size(), m = B[0].size();
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++)
      for (size_t k = 0; k < p; k++)
        C[i][j] += A[i][k] * B[k][j];
}

Matrix matrix(int rows, int columns) {
  Matrix result(rows, std::vector<double>(columns));
  for (int at = 0; at < rows * columns; at++)
    result[at / columns][at % columns] = at * 37 % 101 / 7.0;
  return result;
}

int main() {
  Matrix C = matrix(67, 71);
  kernel(matrix(67, 53), matrix(53, 71), C);
  for (auto &row : C)
    for (double value : row)
      std::printf("%a\n", value);
}
