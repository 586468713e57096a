//! The target of a function, as the core wants to know it.

use crate::llvm::{Unit, Value};
use orthant_core::options::Options;
use orthant_core::target::{Target, caches};

/// The C library's function that gives the address of errno.
pub fn errno_locator(triple: &str) -> Option<&'static str> {
    let known = [
        ("android", "__errno"),
        ("linux", "__errno_location"),
        ("apple", "__error"),
        ("freebsd", "__error"),
    ];
    known.into_iter().find(|(system, _)| triple.contains(system)).map(|(_, name)| name)
}

/// LLVM would merge the loads of jammed rows into gathers, which run at a fraction of their speed.
pub fn avoid_gathers(function: Value) {
    const TUNING: &str = "+prefer-no-gather,+prefer-no-scatter";
    let own = function.setting("target-features").filter(|own| !own.is_empty());
    if function.target_triple().starts_with("x86_64")
        && own.as_ref().is_none_or(|own| !own.ends_with(TUNING))
    {
        let features: Vec<_> = own.into_iter().chain([TUNING.into()]).collect();
        function.set_setting("target-features", &features.join(","));
    }
}

/// `None` where pointers do not have 64 bits.
pub fn target(unit: &Unit, options: &Options) -> Option<Target> {
    let (function, machine) = (unit.function, unit.machine());
    let features = function.setting("target-features").unwrap_or_default();
    // LLVM holds its own vectorizer to 256 bits on some AVX-512 CPUs; register tiles gain from all 512.
    let all_of_avx512 = features.split(',').any(|each| each == "+avx512f")
        && function.setting("prefer-vector-width").is_none();
    let vector_bits = match () {
        () if function.has_attribute("noimplicitfloat") || machine.vector_registers == 0 => 0,
        () if all_of_avx512 => 512,
        () => machine.vector_bits,
    };
    let cpu = function
        .setting("tune-cpu")
        .filter(|cpu| cpu != "generic")
        .or_else(|| function.setting("target-cpu"));
    (machine.pointer_bits == 64).then(|| Target {
        vector_bytes: (vector_bits / 8).into(),
        vector_registers: machine.vector_registers.max(8).into(),
        caches: caches(&cpu.unwrap_or_default(), options),
        hosted: machine.has_allocator,
        locates_errno: machine.has_allocator && errno_locator(&function.target_triple()).is_some(),
    })
}
