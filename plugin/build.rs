//! Compiles the C++ shim against LLVM's headers. LLVM's symbols are left to the host.

use std::process::Command;

include!("../src/isl/wrapped.rs");

fn main() {
    println!("cargo:rerun-if-changed=shim");
    println!("cargo:rerun-if-env-changed=LLVM_CONFIG");
    let llvm_config = std::env::var("LLVM_CONFIG").unwrap_or_else(|_| "llvm-config-22".into());
    let ask = |question: &str| {
        let output = Command::new(&llvm_config).arg(question).output().unwrap_or_else(|error| {
            panic!("cannot run {llvm_config} ({error}): install llvm-22-dev or set LLVM_CONFIG")
        });
        String::from_utf8_lossy(&output.stdout).trim().to_string()
    };
    let version = ask("--version");
    let major = version.split('.').next().and_then(|own| own.parse().ok()).unwrap_or(0);
    assert!(
        (19..=22).contains(&major),
        "Orthant needs LLVM 19 to 22, but {llvm_config} has '{version}'"
    );
    println!("cargo:rustc-env=ORTHANT_LLVM_MAJOR={major}");
    println!("cargo:rustc-check-cfg=cfg(llvm_22)");
    if major == 22 {
        println!("cargo:rustc-cfg=llvm_22");
    }
    let mut build = cc::Build::new();
    for flag in ask("--cxxflags").split_whitespace() {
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
            "dispatch",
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
