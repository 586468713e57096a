// What the comparisons with OpenBLAS share. The argument is the number of rows, and the time is
// that of the fastest call in a window.
#include "../bench.h"
#include <math.h>
#ifdef OPENBLAS
#include <cblas.h>
#endif

#define WINDOW_S 0.25

static inline int rows(int argc, char **argv) { return argc > 1 && !SMALL ? atoi(argv[1]) : 53; }

static inline void report_call(double flops, double seconds) {
#ifdef OPENBLAS
  fprintf(stderr, "library %s\n", openblas_get_config());
  fprintf(stderr, "core %s\n", openblas_get_corename());
#endif
  fprintf(stderr, "flops %.0f\nseconds %.9f\n", flops, seconds);
}
