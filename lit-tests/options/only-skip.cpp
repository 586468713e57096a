// `only` and `skip` take symbols and plain names, with or without debug info.
// DEFINE: %{optimized} = %clangxx -O2 -mllvm -orthant-force -mllvm -orthant-trace -S -emit-llvm %s -o -
// DEFINE: %{names} = sed -n 's/.*orthant: \(.*\): optimized.*/\1/p' | sort | xargs | grep -x

// RUN: %{optimized} | %{names} '_ZN4Grid5scaleEiPd _ZN5image5scaleIfEEviPT_ shift'
// RUN: %{optimized} -mllvm -orthant-only=shift | %{names} shift
// RUN: %{optimized} -mllvm -orthant-only=_ZN4Grid5scaleEiPd | %{names} _ZN4Grid5scaleEiPd
// RUN: %{optimized} -mllvm -orthant-only=image::scale | %{names} _ZN5image5scaleIfEEviPT_
// RUN: %{optimized} -mllvm -orthant-skip=scale | %{names} shift
// RUN: %{optimized} -mllvm -orthant-only=shift,Grid::scale | %{names} '_ZN4Grid5scaleEiPd shift'
// RUN: %{optimized} -mllvm -orthant-skip=shift+Grid::scale | %{names} _ZN5image5scaleIfEEviPT_
// RUN: %{optimized} -mllvm -orthant-only=scale -mllvm -orthant-skip=image::scale \
// RUN:   | %{names} _ZN4Grid5scaleEiPd
// RUN: %{optimized} -mllvm -orthant-only=scal | not grep 'orthant: '

// Only the debug info knows this name.
// RUN: %{optimized} -g -mllvm -orthant-only=renamed | %{names} shift

struct Grid {
  static void scale(int n, double *A);
};

void Grid::scale(int n, double *A) {
  for (int i = 0; i < n; i++)
    A[i] *= 2;
}

namespace image {
template <class T> void scale(int n, T *A) {
  for (int i = 0; i < n; i++)
    A[i] *= 3;
}
template void scale(int, float *);
} // namespace image

void renamed(int n, double *A) asm("shift");
void renamed(int n, double *A) {
  for (int i = 0; i < n; i++)
    A[i] += 1;
}
