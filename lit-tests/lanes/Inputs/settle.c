__attribute__((noinline)) double settle(double square) {
  double x = square;
  while (x * x - square > 1e-9)
    x = (x + square / x) / 2;
  return x;
}
