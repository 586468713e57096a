// Damped power iteration that ranks the nodes of a dense weighted graph (transposed matrix-vector
// products).
// Idiom cppvector: flat std::vector<double> arguments, with bounds taken from size().
#include "../bench.h"
#include <vector>

NOINLINE void kernel_rank(const std::vector<double> &link, std::vector<double> &rank,
                          double damping, int iterations) {
  const std::size_t n = rank.size();
  std::vector<double> next(n);
  for (int it = 0; it < iterations; ++it) {
    for (std::size_t to = 0; to < n; ++to) {
      next[to] = (1.0 - damping) / n;
      for (std::size_t from = 0; from < n; ++from)
        next[to] += damping * link[from * n + to] * rank[from];
    }
    for (std::size_t i = 0; i < n; ++i)
      rank[i] = next[i];
  }
}

int main(int argc, char **argv) {
  const std::size_t n = SIZE(3500, 41);
  const int iterations = SIZE(7, 7);
  std::vector<double> link(n * n), rank(n, 1.0 / n);
  fill_double(link.data(), link.size(), 0, 2.0 / n);
  double t0 = now();
  kernel_rank(link, rank, 0.85, iterations);
  report(rank.data(), sizeof(double) * n, now() - t0);
}
