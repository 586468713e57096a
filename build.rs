//! Compiles the patches to isl, which mend it and meter its work.

include!("src/isl/wrapped.rs");

fn main() {
    println!("cargo:rerun-if-changed=src/isl/patches.cpp");
    let mut build = cc::Build::new();
    build.cpp(true).cpp_link_stdlib(None).flag("-fno-exceptions").flag("-fvisibility=hidden");
    build.file("src/isl/patches.cpp").link_lib_modifier("+whole-archive").compile("orthant_isl");
    wrap_isl();
}
