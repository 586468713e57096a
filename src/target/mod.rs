//! The machine that the code is for.

mod costs;

pub use costs::{Costs, Work};

use crate::limits;
use crate::options::Options;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    /// 0 if there are no vector registers.
    pub vector_bytes: i128,
    /// The same for the original loops, if they are compiled for a lesser processor.
    #[serde(default)]
    pub original_vector_bytes: Option<i128>,
    pub vector_registers: i128,
    /// The level 1 data cache, the level 2 cache and one core's share of level 3, in bytes.
    pub caches: [i128; 3],
    /// Whether `malloc` and `free` may be called.
    pub hosted: bool,
    /// Whether the address of errno can be had.
    pub locates_errno: bool,
    /// Whether a multiply-add is one instruction, which raises nothing if it adds to a quiet NaN.
    pub fuses_quietly: bool,
    /// How many products of narrow integers one instruction adds to each 32-bit lane: 2, 4, or 0 for none.
    #[serde(default)]
    pub dot_steps: i128,
    /// Whether the guard can compute with reals and leave no trace in the exception flags.
    pub estimates: bool,
    /// Whether there is a counter of cycles that any code may read.
    pub has_clock: bool,
    /// What the build's limit on frames leaves to new code.
    pub frame_bytes: Option<i128>,
    /// A stored case leaves them out, so that it follows the constants as they are tuned.
    #[serde(skip)]
    pub costs: Costs,
}

impl Target {
    /// What the original loops have of it.
    pub fn for_the_original(&self) -> Self {
        Self {
            vector_bytes: self.original_vector_bytes.unwrap_or(self.vector_bytes),
            ..self.clone()
        }
    }
    /// The most that buffers may take of the stack. A limit on frames is left to spilled registers.
    pub fn stack_bytes(&self) -> i128 {
        self.frame_bytes.map_or(limits::STACK_BYTES, |bytes| {
            ((bytes - limits::FRAME_BYTES) / 4).min(limits::STACK_BYTES)
        })
    }

    /// Whether a vector load can leave lanes out. Targets with vectors this wide have that.
    pub fn has_masked_loads(&self) -> bool {
        self.vector_bytes >= 32
    }

    /// Whether a frame has room for all vector registers, which a register tile may spill.
    pub fn has_room_for_tiles(&self) -> bool {
        self.frame_bytes.is_none_or(|bytes| {
            bytes >= 2 * (limits::FRAME_BYTES + self.vector_bytes * self.vector_registers)
        })
    }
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
    (&["neoverse", "grace"], [64, 1024, 4096]),
    (&["ampere1"], [64, 2048, 2048]),
    (&["apple"], [128, 2048, 8192]),
];
const UNKNOWN_CACHES: [i128; 3] = [32, 256, 4096];

/// The caches of the CPU that LLVM calls `cpu`, unless an option says otherwise.
pub fn caches(cpu: &str, options: &Options) -> [i128; 3] {
    let known = CACHES.iter().find(|(names, _)| names.iter().any(|name| cpu.starts_with(name)));
    let kibibytes = known.map_or(UNKNOWN_CACHES, |(_, sizes)| *sizes);
    [0, 1, 2].map(|level| options.caches[level].map_or(kibibytes[level] << 10, i128::from))
}
