//! The target of a function, as the core wants to know it.

use crate::library::{self, FREE, MALLOC};
use crate::llvm::{Unit, Value};
use orthant_core::limits;
use orthant_core::options::Options;
use orthant_core::refusal::{Cause, Refusal};
use orthant_core::target::{Costs, Target, caches};

/// Processors with one flat memory, on which an ordinary call is an ordinary call.
const ARCHITECTURES: [&str; 7] =
    ["x86_64", "aarch64", "arm64", "riscv64", "powerpc64", "s390x", "loongarch64"];
/// How the attributes start of functions that cannot call a plain helper, or whose code is not
/// simply run: interrupt handlers, coroutines, streaming vector modes.
const SPECIAL: [&str; 10] = [
    "interrupt",
    "naked",
    "no_caller_saved_registers",
    "presplitcoroutine",
    "strictfp",
    "aarch64_pstate",
    "aarch64_in",
    "aarch64_out",
    "aarch64_new",
    "aarch64_preserves",
];
const X86_INTERRUPT_CONVENTION: u32 = 83;

pub fn is_on(function: Value, architectures: &[&str]) -> bool {
    let triple = function.target_triple();
    architectures.iter().any(|name| triple.starts_with(name))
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

/// The bytes of stack that the build's limit on frames leaves to new code, if there is a limit.
fn free_frame_bytes(unit: &Unit) -> Option<i128> {
    let limit: i128 = unit.function.setting("warn-stack-size")?.parse().ok()?;
    Some(limit - i128::from(unit.machine().local_bytes))
}

/// Why no nest of the function can get new code.
pub fn obstacle(unit: &Unit, options: &Options) -> Option<Refusal> {
    let (function, triple) = (unit.function, unit.function.target_triple());
    let special = function
        .attributes()
        .into_iter()
        .find(|name| SPECIAL.iter().any(|start| name.starts_with(start)));
    let special =
        special
            .or((function.calling_convention() == X86_INTERRUPT_CONVENTION)
                .then(|| "interrupt".into()));
    let is_known = triple.is_empty() || ARCHITECTURES.iter().any(|name| triple.starts_with(name));
    let message = if !is_known || unit.machine().pointer_bits != 64 {
        Cause::UnknownTarget(triple.to_string())
    } else if let Some(attribute) = special {
        Cause::SpecialFunction(attribute.to_string())
    } else if free_frame_bytes(unit).is_some_and(|bytes| bytes < limits::FRAME_BYTES) {
        Cause::SmallFrame
    } else {
        let taken = library::needed_by(options).find(|each| !each.is_reachable_from(function))?;
        Cause::NameTaken(taken.name.into())
    };
    Some(Refusal::from(message))
}

pub fn target(unit: &Unit, options: &Options) -> Target {
    let (function, machine) = (unit.function, unit.machine());

    // LLVM holds its own vectorizer to 256 bits on some AVX-512 CPUs; register tiles gain from all 512.
    let features = if is_on(function, &["x86_64"]) { function.features() } else { Vec::new() };
    let has = |feature: &str| features.iter().any(|own| own == feature);
    let all_of_avx512 = has("avx512f") && function.setting("prefer-vector-width").is_none();
    let vector_bits = match () {
        () if function.has_attribute("noimplicitfloat") || machine.vector_registers == 0 => 0,
        () if all_of_avx512 => 512,
        () => machine.vector_bits,
    };
    let cpu = function
        .setting("tune-cpu")
        .filter(|cpu| cpu != "generic")
        .or_else(|| function.setting("target-cpu"));
    let dot_steps = match vector_bits {
        // The fields of a word that a mask hides may never have been written.
        _ if function.has_attribute("sanitize_memory") => 0,
        512 if !has("avx512bw") => 0,
        512 if has("avx512vnni") => 4,
        256 if has("avxvnni") || (has("avx512vnni") && has("avx512vl")) => 4,
        128 if has("sse2") => 2,
        256 | 512 if has("avx2") => 2,
        _ => 0,
    };
    Target {
        dot_steps,
        original_vector_bytes: None,
        vector_bytes: (vector_bits / 8).into(),
        vector_registers: machine.vector_registers.max(8).into(),
        caches: caches(&cpu.unwrap_or_default(), options),
        hosted: machine.has_allocator
            && !function.has_attribute("sanitize_realtime")
            && [MALLOC, FREE].iter().all(|each| each.is_reachable_from(function)),
        locates_errno: machine.has_allocator && library::errno_locator(function).is_some(),
        fuses_quietly: has("fma"),
        estimates: vector_bits > 0 && is_on(function, &["x86_64", "aarch64", "arm64"]),
        has_clock: is_on(function, &["x86_64"]),
        frame_bytes: free_frame_bytes(unit),
        costs: if is_on(function, &["aarch64", "arm64"]) {
            Costs::aarch64()
        } else {
            Costs::default()
        },
    }
}
