//! The floating-point environment, which each thread has for itself.
//!
//! A worker computes in the caller's rounding, flushing and trapping modes, and hands back the
//! exception flags that it raised.

use super::steps::Emitter;
use crate::llvm::{Opcode, Update, Value};

/// The sticky exception flags of x86's MXCSR.
const MXCSR_FLAGS: i128 = 0x3f;

/// The modes and the flags, each as a word.
#[derive(Clone, Copy)]
pub struct Environment {
    modes: Value,
    flags: Value,
}

impl Emitter<'_> {
    fn is_on(&self, architectures: &[&str]) -> bool {
        let triple = self.builder.function.target_triple();
        architectures.iter().any(|name| triple.starts_with(name))
    }

    /// `None` on a target whose registers are not known.
    pub fn environment(&self) -> Option<Environment> {
        let (builder, word) = (&self.builder, self.builder.int(64));
        if self.is_on(&["x86_64"]) && self.nest.target.vector_bytes > 0 {
            let slot = builder.variable(builder.int(32), None);
            builder.intrinsic("llvm.x86.sse.stmxcsr", &[], &[slot]);
            let all = builder.resize(builder.load(builder.int(32), slot, None), word, false);
            let [modes, flags] = [!MXCSR_FLAGS, MXCSR_FLAGS]
                .map(|mask| builder.binary(Opcode::LLVMAnd, all, word.constant(mask)));
            return Some(Environment { modes, flags });
        }
        self.is_on(&["aarch64", "arm64"]).then(|| Environment {
            modes: builder.intrinsic("llvm.aarch64.get.fpcr", &[], &[]),
            flags: builder.intrinsic("llvm.aarch64.get.fpsr", &[], &[]),
        })
    }

    fn set_environment(&self, Environment { modes, flags }: Environment) {
        let builder = &self.builder;
        if self.is_on(&["x86_64"]) {
            let (all, int) = (builder.binary(Opcode::LLVMOr, modes, flags), builder.int(32));
            let slot = builder.variable(int, None);
            builder.store(builder.resize(all, int, false), slot, None);
            builder.intrinsic("llvm.x86.sse.ldmxcsr", &[], &[slot]);
        } else {
            builder.intrinsic("llvm.aarch64.set.fpcr", &[], &[modes]);
            builder.intrinsic("llvm.aarch64.set.fpsr", &[], &[flags]);
        }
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
