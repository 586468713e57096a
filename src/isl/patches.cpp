// Some of isl's own calls, which the linker sends here.
#include <cstddef>

extern "C" {

struct isl_set;
struct isl_basic_map;
struct isl_mat;
struct isl_big;
struct isl_ctx;
struct isl_tab;
struct isl_tab_var;

isl_set *isl_set_free(isl_set *);
isl_set *__real_isl_set_preimage(isl_set *, isl_mat *);
isl_basic_map *isl_basic_map_copy(isl_basic_map *);
isl_basic_map *isl_basic_map_free(isl_basic_map *);
isl_basic_map *__real_isl_basic_map_reduce_coefficients(isl_basic_map *);
int isl_mp_int_count_bits(isl_big *);
int __real_isl_mp_int_gcd(isl_big *, isl_big *, isl_big *);
void __real_isl_seq_normalize(isl_ctx *, void *, unsigned);
isl_tab_var *__real_isl_tab_var_from_row(isl_tab *, int);
isl_ctx *isl_tab_get_ctx(isl_tab *);
int isl_ctx_next_operation(isl_ctx *);
int __real_isl_tab_add_row(isl_tab *, void *);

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

// The lexicographic solver scans all rows after each constraint and each pivot. In the scheduler's
// tall tableaus that is most of the work. One row in each run of them pays for the run.
isl_tab_var *__wrap_isl_tab_var_from_row(isl_tab *Tableau, int Row) {
  constexpr int Run = 32;
  if (Row % Run == Run / 2)
    Meter(Run);
  return __real_isl_tab_var_from_row(Tableau, Row);
}

// That solver can add thousands of constraints without a pivot, and so without a look at the limit.
int __wrap_isl_tab_add_row(isl_tab *Tableau, void *Row) {
  if (isl_ctx_next_operation(isl_tab_get_ctx(Tableau)) < 0)
    return -1;
  return __real_isl_tab_add_row(Tableau, Row);
}

} // extern "C"
