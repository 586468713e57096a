// isl 0.27 dereferences a null matrix when coalescing wraps a facet around an empty set.
// The linker sends isl's own calls here, which turns that crash into an ordinary isl failure.

extern "C" {

struct isl_set;
struct isl_mat;

isl_set *isl_set_free(isl_set *);
isl_set *__real_isl_set_preimage(isl_set *, isl_mat *);

isl_set *__wrap_isl_set_preimage(isl_set *Set, isl_mat *Matrix) {
  return Matrix ? __real_isl_set_preimage(Set, Matrix) : isl_set_free(Set);
}

} // extern "C"
