//! The option `dispatch` at run time: which processor this is, and helpers that are compiled for it.

use super::steps::Emitter;
use super::word::Word;
use crate::dispatch::Level;
use crate::lift::Contraction;
use crate::llvm::{Block, Value};

/// The bits that a level needs: in ecx of leaf 1, in ebx of leaf 7, and among the registers that the
/// operating system saves. LLVM takes AVX to imply SSE up to 4.2, and AVX-512 to imply FMA and F16C.
const NEEDS: [(Level, [i128; 3]); 2] = [
    (Level::Avx2, [1 | 1 << 9 | 1 << 19 | 1 << 20 | 1 << 28, 1 << 5, 0x06]),
    (Level::Avx512, [1 << 12 | 1 << 29, 1 << 16 | 1 << 17 | 1 << 30 | 1 << 31, 0xe6]),
];
/// In ecx of leaf 1: whether `xgetbv` may be used.
const OSXSAVE: i128 = 1 << 27;

impl Emitter<'_> {
    /// Stores the processor's level at `place`.
    fn find_level(&mut self, place: Value) {
        fn widened<'e>(own: &'e Emitter, register: Value) -> Word<'e> {
            own.word(own.builder.resize(register, own.builder.int(64), false))
        }
        let level = self.variable_with(self.word(Level::Built as i128).value);
        let (leaves, basic) =
            (self.builder.ask_processor(Some(0))[0], self.builder.ask_processor(Some(1))[2]);
        let can_tell =
            (widened(self, leaves).reaches(7) & (widened(self, basic) & OSXSAVE).is_not(0)).value;
        let ask = |own: &mut Self| {
            let found =
                [basic, own.builder.ask_processor(Some(7))[1], own.builder.ask_processor(None)[0]];
            let (mut best, mut has_all) = (own.word(Level::Built as i128), own.word(can_tell));
            for (level, needs) in NEEDS {
                for (register, bits) in found.into_iter().zip(needs) {
                    has_all = has_all & (widened(own, register) & bits).is(bits);
                }
                best = has_all.select(level as i128, best);
            }
            own.builder.store(best.value, level, None);
        };
        self.choose(can_tell, ask, |_| {});
        self.share(place, 0, self.builder.load(self.builder.int(64), level, None));
    }

    /// Leaves for `otherwise` on the processors that have another variant of the region.
    pub fn go_on_for_own_processor(&mut self, otherwise: Block) {
        let levels = &self.nest.variant.levels;
        if *levels == (Level::Built as i128..=Level::Avx512 as i128) {
            return;
        }
        let place = self.builder.common_global(self.builder.int(64), "orthant.processor");
        self.rarely(self.shared(place, 0).is(0).value, |own| {
            own.aside("orthant.processor", |own| own.find_level(place))
        });
        let is_own =
            (self.shared(place, 0) - *levels.start()).is_below(levels.end() - levels.start() + 1);
        let next = self.builder.new_block("orthant.dispatched");
        self.builder.branch(is_own.value, next, otherwise);
        self.builder.move_to_end(next);
    }

    /// Gives those of the helpers that hold new loops the features of the variant's processor.
    pub fn retarget(&self, helpers: &[Value]) {
        let (features, bits) = match self.nest.variant.processor.level {
            Level::Built => return,
            Level::Avx2 => ("+avx2", "256"),
            Level::Avx512 => ("+avx512f,+avx512vl,+avx512bw,+avx512dq", "512"),
        };
        for helper in helpers.iter().filter(|own| own.has_attribute("orthant-loops")) {
            helper.add_features(features, bits == "512");
            ["prefer-vector-width", "min-legal-vector-width"]
                .into_iter()
                .for_each(|key| helper.set_setting(key, bits));
            if self.nest.draft.lifted.contraction == Contraction::Never {
                helper.unfuse();
            }
        }
    }
}
