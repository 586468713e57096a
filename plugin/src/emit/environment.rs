//! The floating-point environment, which each thread has for itself.
//!
//! A worker computes in the caller's rounding, flushing and trapping modes, and hands back the
//! exception flags that it raised.

use super::steps::Emitter;
use crate::llvm::{Opcode, Update, Value};
use crate::machine::is_on;

/// The sticky exception flags of x86's MXCSR.
const MXCSR_FLAGS: i128 = 0x3f;
/// Its bits that keep exceptions from trapping.
const MXCSR_MASKS: i128 = 0x1f80;

/// The bits of AArch64's FPCR that make them trap.
const FPCR_TRAPS: i128 = 0x9f00;

/// The modes and the flags, each as a word.
#[derive(Clone, Copy)]
pub struct Environment {
    modes: Value,
    flags: Value,
}

impl Emitter<'_> {
    /// `None` on a target whose registers are not known.
    pub fn environment(&self) -> Option<Environment> {
        let (builder, word) = (&self.builder, self.builder.int(64));
        if is_on(self.builder.function, &["x86_64"]) && self.nest.target.vector_bytes > 0 {
            let slot = builder.variable(builder.int(32), None);
            builder.intrinsic("llvm.x86.sse.stmxcsr", &[], &[slot]);
            let all = builder.resize(builder.load(builder.int(32), slot, None), word, false);
            let [modes, flags] = [!MXCSR_FLAGS, MXCSR_FLAGS]
                .map(|mask| builder.binary(Opcode::LLVMAnd, all, word.constant(mask)));
            return Some(Environment { modes, flags });
        }
        is_on(self.builder.function, &["aarch64", "arm64"]).then(|| Environment {
            modes: builder.intrinsic("llvm.aarch64.get.fpcr", &[], &[]),
            flags: builder.intrinsic("llvm.aarch64.get.fpsr", &[], &[]),
        })
    }

    fn set_environment(&self, Environment { modes, flags }: Environment) {
        let builder = &self.builder;
        if is_on(self.builder.function, &["x86_64"]) {
            let (all, int) = (builder.binary(Opcode::LLVMOr, modes, flags), builder.int(32));
            let slot = builder.variable(int, None);
            builder.store(builder.resize(all, int, false), slot, None);
            builder.intrinsic("llvm.x86.sse.ldmxcsr", &[], &[slot]);
        } else {
            builder.intrinsic("llvm.aarch64.set.fpcr", &[], &[modes]);
            builder.intrinsic("llvm.aarch64.set.fpsr", &[], &[flags]);
        }
    }

    pub fn traps_are_off(&self) -> Value {
        let modes = self.word(self.environment().expect("the target estimates").modes);
        match is_on(self.builder.function, &["x86_64"]) {
            true => (modes & MXCSR_MASKS).is(MXCSR_MASKS).value,
            false => (modes & FPCR_TRAPS).is(0).value,
        }
    }

    /// Runs `work` with the default rounding and no traps, and drops the flags that it raises.
    pub fn quietly(&mut self, work: impl FnOnce(&mut Self)) {
        let (own, word) = (self.environment().expect("the target estimates"), self.builder.int(64));
        let modes = if is_on(self.builder.function, &["x86_64"]) { MXCSR_MASKS } else { 0 };
        self.set_environment(Environment { modes: word.constant(modes), flags: word.zero() });
        work(self);
        self.set_environment(own);
    }

    /// In a worker: runs `work` in the caller's environment, and adds its flags to those in `raised`.
    pub fn borrowing(
        &mut self,
        callers: Option<Environment>,
        raised: Value,
        work: impl FnOnce(&mut Self),
    ) {
        let Some((callers, own)) = callers.zip(self.environment()) else { return work(self) };
        self.set_environment(callers);
        work(self);
        let flags = self.environment().expect("as before").flags;
        self.builder.update(Update::LLVMAtomicRMWBinOpOr, raised, flags);
        self.set_environment(own);
    }

    /// In the caller: takes over the flags that the workers have left in `raised`.
    pub fn raise(&self, callers: Option<Environment>, raised: Value) {
        let Some(callers) = callers else { return };
        let flags = self.builder.load(self.builder.int(64), raised, None);
        self.set_environment(Environment { flags, ..callers });
    }
}
