//! The choice of a version by the sizes of a call.
//!
//! Each nest has a table with a slot for each *class* of sizes that it has met lately. A slot's
//! first word holds both the class and its version. So without the clock the choice is a function
//! of the class alone, whatever other threads do to the table.

use super::steps::Emitter;
use super::word::Word;
use crate::llvm::Value;
use orthant_core::lower::Selector;
use orthant_core::options::Choose;

const SLOT_BITS: i128 = 7;
/// The most versions of a nest, the original included.
const VERSIONS: i128 = 4;
/// Each length below this has a class of its own. Past it, an octave has four.
const EXACT_LENGTHS: i128 = 16;
const CLASS_BITS: i128 = 7;
const LONGEST: i128 = (1 << 32) - 1;
/// 2^64 over the golden ratio.
const HASH_FACTOR: i128 = 0x9e37_79b9_7f4a_7c15;

/// The words of a slot. Rates are ticks or cycles for a fixed amount of work.
pub mod slot {
    use super::VERSIONS;
    /// The class, then in `CHOICE_BITS` why the next version is chosen and its number.
    pub const HEAD: i128 = 0;
    pub const BEST: i128 = 1;
    /// When the last timed call started.
    pub const STAMP: i128 = 2;
    /// The sum of the best version's rates since the last trial.
    pub const CREDIT: i128 = 3;
    /// One of each for every version. A measured rate is 0 until there is one.
    pub const ESTIMATED: i128 = 4;
    pub const MEASURED: i128 = ESTIMATED + VERSIONS;
    pub const TRIALS: i128 = MEASURED + VERSIONS;
    pub const WORDS: i128 = TRIALS + VERSIONS;

    pub const CHOICE_BITS: i128 = 4;
    pub const NUMBER_BITS: i128 = 2;
    pub const NUMBER: i128 = VERSIONS - 1;
}

/// Why a version runs.
#[derive(Clone, Copy)]
pub enum Why {
    Estimate,
    Clock,
    Trial,
}

/// The number of a length's class, and the least length in that class.
fn class(length: Word) -> (Word, Word) {
    let length = length.positive().min(LONGEST);
    let (is_exact, dropped) = (length.is_below(EXACT_LENGTHS), (length | EXACT_LENGTHS).log2() - 2);
    let leading = length >> dropped;
    (
        is_exact.select(length, dropped * 4 + leading + 4),
        is_exact.select(length, leading << dropped),
    )
}

impl Emitter<'_> {
    /// The number of the version for this call.
    pub fn select(&mut self, selector: &Selector) -> Value {
        let (word, count) = (self.builder.int(64), self.nest.plan.code.versions.len() as i128 + 1);
        assert!(
            count <= VERSIONS && i128::from(selector.inputs) * CLASS_BITS + slot::CHOICE_BITS < 64
        );
        let inputs: Vec<_> = (0..selector.inputs).map(|var| self.get(var)).collect();
        let (work, (slot, head)) = (self.wrapping(&selector.work), self.look_up(selector, &inputs));
        let mut number = self.word(head) & slot::NUMBER;
        if self.nest.options.choose == Choose::Rotate {
            let (counter, skipped) =
                (self.builder.global(word, "orthant.turn"), i128::from(self.nest.options.force));
            number = self.word(self.builder.fetch_add(counter, word.constant(1)))
                % (count - skipped)
                + skipped;
        }
        self.count_choice(slot, [number.value, head, work]);
        self.start_clock(slot, head, work);
        number.value
    }

    /// The slot for the class of `inputs`, and its first word. A class can lie in one of two slots.
    fn look_up(&mut self, selector: &Selector, inputs: &[Value]) -> (Value, Value) {
        let (builder, word) = (&self.builder, self.builder.int(64));
        let slots = if inputs.is_empty() { 2 } else { 1 << SLOT_BITS };
        let table = builder.global(word.array((slots * slot::WORDS) as u32), "orthant.classes");
        let classes: Vec<_> = inputs.iter().map(|&input| class(self.word(input))).collect();
        let key = classes.iter().fold(self.word(1), |key, (class, _)| key << CLASS_BITS | *class);
        let index = ((key * HASH_FACTOR) >> (64 - SLOT_BITS)) & (slots - 1);
        let [first, second] =
            [index, index ^ 1].map(|index| self.word_in(table, index * slot::WORDS));
        let [ours, theirs] = [first, second].map(|slot| self.shared(slot, slot::HEAD));
        let [in_first, in_second] = [ours, theirs].map(|head| (head >> slot::CHOICE_BITS).is(key));
        let takes_second =
            in_second | ((ours >> slot::CHOICE_BITS).is_not(key) & ours.is_not(0) & theirs.is(0));
        let (slot, head) =
            (takes_second.select(second, first).value, takes_second.select(theirs, ours));
        let (head, is_new) = (
            self.variable_with(head.value),
            (in_first | in_second).is(builder.int(1).zero()).value,
        );
        let (lengths, key): (Vec<_>, _) =
            (classes.iter().map(|(_, least)| least.value).collect(), key.value);
        self.rarely(is_new, |own| {
            let results = own.evaluate(&selector.routine, &lengths);
            let (&best, rates) = results.split_last().expect("the best version");
            for (number, &rate) in (0..).zip(rates) {
                own.share(slot, slot::ESTIMATED + number, rate);
            }
            own.reset_clock(slot, best);
            let first = own.word(key) << slot::CHOICE_BITS
                | (Why::Estimate as i128) << slot::NUMBER_BITS
                | best;
            own.share(slot, slot::HEAD, first);
            own.builder.store(first.value, head, None);
        });
        (slot, self.builder.load(word, head, None))
    }
}
