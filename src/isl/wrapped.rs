// Included by the build scripts: a link argument does not pass from a library to its users.

/// Makes the linker send these calls of isl's to `src/isl/patches.cpp`.
fn wrap_isl() {
    for wrapped in [
        "isl_set_preimage",
        "isl_basic_map_reduce_coefficients",
        "isl_seq_normalize",
        "isl_mp_int_gcd",
        "isl_tab_var_from_row",
        "isl_tab_add_row",
    ] {
        println!("cargo:rustc-link-arg=-Wl,--wrap={wrapped}");
    }
}
