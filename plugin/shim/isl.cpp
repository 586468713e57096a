// Some of isl's own calls, which the linker sends here.
#include <cstddef>

extern "C" {

struct isl_set;
struct isl_basic_map;
struct isl_mat;
struct isl_big;
struct isl_ctx;

isl_set *isl_set_free(isl_set *);
isl_set *__real_isl_set_preimage(isl_set *, isl_mat *);
isl_basic_map *isl_basic_map_copy(isl_basic_map *);
isl_basic_map *isl_basic_map_free(isl_basic_map *);
isl_basic_map *__real_isl_basic_map_reduce_coefficients(isl_basic_map *);
int isl_mp_int_count_bits(isl_big *);
int __real_isl_mp_int_gcd(isl_big *, isl_big *, isl_big *);
void __real_isl_seq_normalize(isl_ctx *, void *, unsigned);

// isl 0.27 dereferences a null matrix when coalescing wraps a facet around an empty set.
// This turns the crash into an ordinary failure.
isl_set *__wrap_isl_set_preimage(isl_set *Set, isl_mat *Matrix) {
  return Matrix ? __real_isl_set_preimage(Set, Matrix) : isl_set_free(Set);
}

// isl 0.27 fails if this simplification happens to remove a quotient. The map is right without it.
isl_basic_map *__wrap_isl_basic_map_reduce_coefficients(isl_basic_map *Map) {
  isl_basic_map *Reduced = __real_isl_basic_map_reduce_coefficients(isl_basic_map_copy(Map));
  if (!Reduced)
    return Map;
  isl_basic_map_free(Map);
  return Reduced;
}

// isl counts a pivot as one operation, however large the tableau and however long its numbers.
// Each pivot normalizes rows and takes greatest common divisors, so those report their work.
static void (*Meter)(size_t Work);

void orthant_meter_arithmetic(void (*Given)(size_t)) { Meter = Given; }

void __wrap_isl_seq_normalize(isl_ctx *Context, void *Row, unsigned Length) {
  Meter(Length);
  __real_isl_seq_normalize(Context, Row, Length);
}

int __wrap_isl_mp_int_gcd(isl_big *A, isl_big *B, isl_big *Divisor) {
  Meter(isl_mp_int_count_bits(A) + isl_mp_int_count_bits(B));
  return __real_isl_mp_int_gcd(A, B, Divisor);
}

} // extern "C"
