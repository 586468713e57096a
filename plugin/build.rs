//! Compiles the C++ shim against LLVM 22's headers. LLVM's symbols are left to the host.

use std::process::Command;

include!("../src/isl/wrapped.rs");

fn main() {
    println!("cargo:rerun-if-changed=shim");
    println!("cargo:rerun-if-env-changed=LLVM_CONFIG");
    let llvm_config = std::env::var("LLVM_CONFIG").unwrap_or_else(|_| "llvm-config-22".into());
    let output = Command::new(&llvm_config).arg("--cxxflags").output().unwrap_or_else(|error| {
        panic!("cannot run {llvm_config} ({error}): install llvm-22-dev or set LLVM_CONFIG")
    });
    let mut build = cc::Build::new();
    for flag in String::from_utf8_lossy(&output.stdout).split_whitespace() {
        match flag.strip_prefix("-I") {
            Some(folder) => build.flag("-isystem").flag(folder),
            None => build.flag(flag),
        };
    }
    // rustc's LLVM has no type information, and no host may have assertions that ours lacks.
    build
        .cpp(true)
        .opt_level(1)
        .flag("-fno-rtti")
        .flag("-fvisibility=hidden")
        .define("NDEBUG", None);
    build.files(
        [
            "pass",
            "analyses",
            "branchless",
            "callees",
            "divided",
            "draft",
            "instructions",
            "names",
            "postponed",
            "rewrite",
            "scalars",
            "selection",
            "unrolled",
        ]
        .map(|name| format!("shim/{name}.cpp")),
    );
    build.link_lib_modifier("+whole-archive").compile("orthant_shim");
    wrap_isl();
}
