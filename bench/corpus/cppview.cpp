// Fully connected neural-network layer, relu(X W + bias), over a batch of inputs.
// Idiom cppview: an owning Matrix class template accessed only through operator(), rows() and
// cols().
#include "../bench.h"
#include <algorithm>
#include <vector>

template <class T> class Matrix {
public:
  Matrix(std::size_t rows, std::size_t cols) : rows_(rows), cols_(cols), values_(rows * cols) {}
  T &operator()(std::size_t r, std::size_t c) { return values_[r * cols_ + c]; }
  const T &operator()(std::size_t r, std::size_t c) const { return values_[r * cols_ + c]; }
  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  std::size_t size() const { return values_.size(); }
  T *data() { return values_.data(); }

private:
  std::size_t rows_, cols_;
  std::vector<T> values_;
};

NOINLINE void kernel_dense_layer(const Matrix<float> &x, const Matrix<float> &w,
                                 const Matrix<float> &bias, Matrix<float> &y) {
  for (std::size_t i = 0; i < x.rows(); ++i)
    for (std::size_t j = 0; j < w.cols(); ++j) {
      float sum = bias(0, j);
      for (std::size_t k = 0; k < x.cols(); ++k)
        sum += x(i, k) * w(k, j);
      y(i, j) = std::max(sum, 0.0f);
    }
}

int main(int argc, char **argv) {
  const std::size_t batch = SIZE(800, 21), inputs = SIZE(784, 35), outputs = SIZE(1000, 41);
  Matrix<float> x(batch, inputs), w(inputs, outputs), bias(1, outputs), y(batch, outputs);
  fill_float(x.data(), x.size(), 0, 1);
  fill_float(w.data(), w.size(), -1, 1);
  fill_float(bias.data(), bias.size(), -1, 1);
  double t0 = now();
  kernel_dense_layer(x, w, bias, y);
  report(y.data(), sizeof(float) * y.size(), now() - t0);
}
