//! The machine that the code is for.

use crate::options::Options;

#[derive(Clone, Debug)]
pub struct Target {
    /// 0 if there are no vector registers.
    pub vector_bytes: i128,
    pub vector_registers: i128,
    /// The level 1 data cache, the level 2 cache and one core's share of level 3, in bytes.
    pub caches: [i128; 3],
    /// Whether the C library is there to be called.
    pub hosted: bool,
    /// Whether the address of errno can be had.
    pub locates_errno: bool,
}

pub const LINE_BYTES: i128 = 64;

/// Cache sizes in KiB by prefix of the CPU's name. LLVM's own are the same for every x86 CPU.
const CACHES: &[(&[&str], [i128; 3])] = &[
    (&["znver5"], [48, 1024, 8192]),
    (&["znver4"], [32, 1024, 8192]),
    (&["znver"], [32, 512, 8192]),
    (&["skylake-avx512", "cascadelake", "cooperlake"], [32, 1024, 4096]),
    (&["icelake-server", "tigerlake", "alderlake", "raptorlake"], [48, 1280, 4096]),
    (&["icelake", "rocketlake"], [48, 512, 4096]),
    (
        &["sapphirerapids", "emeraldrapids", "graniterapids", "meteorlake", "arrowlake"],
        [48, 2048, 4096],
    ),
    (&["neoverse"], [64, 1024, 4096]),
    (&["apple"], [128, 2048, 8192]),
];
const UNKNOWN_CACHES: [i128; 3] = [32, 256, 4096];

/// The caches of the CPU that LLVM calls `cpu`, unless an option says otherwise.
pub fn caches(cpu: &str, options: &Options) -> [i128; 3] {
    let known = CACHES.iter().find(|(names, _)| names.iter().any(|name| cpu.starts_with(name)));
    let kibibytes = known.map_or(UNKNOWN_CACHES, |(_, sizes)| *sizes);
    [0, 1, 2].map(|level| options.caches[level].map_or(kibibytes[level] << 10, i128::from))
}
