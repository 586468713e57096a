//! The option `profile`: counters around the versions of a nest, and their report at exit.

use super::choice::slot;
use super::steps::Emitter;
use crate::llvm::{Builder, Opcode, Predicate, Value};
use orthant_core::cost::RATE_WORK;
use orthant_core::lower::Code;
use orthant_core::model::Reason;
use std::ops::Range;

/// `TIME_UTC`, the one clock that ISO C has on every system.
const CLOCK: i128 = 1;
const NANOSECONDS_PER_SECOND: i128 = 1_000_000_000;
/// The counters of one version in `Profile::choices`. The last is that of the estimates.
const CHOICE_WORDS: i128 = 4;

/// The atomic counters of one nest.
pub struct Profile {
    /// Each of these has a counter for every version; that of the original loops comes first.
    runs: Vec<Value>,
    nanoseconds: Vec<Value>,
    /// For every version: how often it was chosen for each cause, and the sum of its estimates.
    choices: Value,
    failures: Vec<(Reason, Value)>,
    /// A variable: when the running version started, or 0. The original has other ways in than the guard.
    start: Value,
}

impl Profile {
    pub fn new(function: Value, code: &Code) -> Self {
        let builder = Builder::new(function);
        let counter = || builder.global(builder.int(64), "orthant.counter");
        let each_version = || (0..=code.versions.len()).map(|_| counter()).collect();
        Self {
            runs: each_version(),
            nanoseconds: each_version(),
            choices: builder.global(
                builder.int(64).array(CHOICE_WORDS as u32 * (code.versions.len() as u32 + 1)),
                "orthant.counter",
            ),
            failures: code.reasons().into_iter().map(|reason| (reason, counter())).collect(),
            start: builder.cleared_variable(builder.int(64)),
        }
    }
}

impl Emitter<'_> {
    fn now(&self) -> Value {
        let (builder, word) = (&self.builder, self.builder.int(64));
        let timespec = builder.structure(&[word, word]);
        let (time, int) = (builder.variable(timespec, None), builder.int(32));
        self.call(crate::library::TIMESPEC_GET, &[time, int.constant(CLOCK)]);
        let [seconds, rest] =
            [0, 1].map(|field| builder.load(word, builder.field(timespec, time, field), None));
        let whole = builder.binary(Opcode::LLVMMul, seconds, word.constant(NANOSECONDS_PER_SECOND));
        builder.binary(Opcode::LLVMAdd, whole, rest)
    }

    pub fn start_timing(&self, number: usize) {
        let Some(profile) = &self.nest.profile else { return };
        self.builder.fetch_add(profile.runs[number], self.builder.int(64).constant(1));
        self.builder.store(self.now(), profile.start, None);
    }

    pub fn stop_timing(&self, number: usize) {
        let Some(profile) = &self.nest.profile else { return };
        let (builder, word) = (&self.builder, self.builder.int(64));
        let start = builder.load(word, profile.start, None);
        let elapsed = builder.binary(Opcode::LLVMSub, self.now(), start);
        let started = builder.compare(Predicate::LLVMIntNE, start, word.zero());
        let elapsed = builder.select(started, elapsed, word.zero());
        builder.fetch_add(profile.nanoseconds[number], elapsed);
        builder.store(word.zero(), profile.start, None);
    }

    pub fn count_choice(&self, slot: Value, [number, head, work]: [Value; 3]) {
        let Some(profile) = &self.nest.profile else { return };
        let (number, why) =
            (self.word(number), self.word(head) >> slot::NUMBER_BITS & slot::NUMBER);
        let cycles = self.shared(slot, number + slot::ESTIMATED) * work / RATE_WORK;
        for (counter, amount) in [(why, self.word(1)), (self.word(CHOICE_WORDS - 1), cycles)] {
            self.builder.fetch_add(
                self.word_in(profile.choices, number * CHOICE_WORDS + counter),
                amount.value,
            );
        }
    }

    pub fn count_failure(&self, reason: &Reason) {
        let failures = self.nest.profile.iter().flat_map(|profile| &profile.failures);
        for (_, counter) in failures.filter(|(own, _)| own == reason) {
            self.builder.fetch_add(*counter, self.builder.int(64).constant(1));
        }
    }

    /// Adds the destructor that prints the counters, unless the nest was never reached.
    pub fn print_profile_at_exit(&self) {
        let Some(profile) = &self.nest.profile else { return };
        let printer = self
            .nest
            .draft
            .helper("orthant.profile", self.builder.signature(self.builder.void(), &[], false));
        let mut own = Emitter::new(self.nest, printer);
        own.builder.move_to_end(own.builder.new_block("entry"));
        own.locate_at_nest();
        let word = own.builder.int(64);
        // Other threads may still be running.
        let read = |own: &Emitter, counter| own.builder.fetch_add(counter, word.zero());
        let unless_zero = |own: &mut Emitter, count, format: &str, arguments: &[Value]| {
            let any = own.builder.compare(Predicate::LLVMIntNE, count, word.zero());
            own.choose(any, |own| own.print(format, arguments), |_| {});
        };
        let sum = |own: &Emitter, counters: &[Value]| {
            counters.iter().fold(own.word(0), |all, &each| all + read(own, each)).value
        };
        let tally = |own: &Emitter, numbers: Range<usize>| {
            // In whole numbers, since the program may have left floating-point traps on.
            let microseconds = own.word(sum(own, &profile.nanoseconds[numbers.clone()])) / 1000;
            [
                sum(own, &profile.runs[numbers]),
                (microseconds / 1000).value,
                (microseconds % 1000).value,
            ]
        };
        let (new, old) = (tally(&own, 1..profile.runs.len()), tally(&own, 0..1));
        let (label, any) = (own.builder.text(&self.nest.label), (own.word(new[0]) | old[0]).value);
        let format =
            "orthant: %s: optimized %llu in %llu.%03llu ms, original %llu in %llu.%03llu ms\n";
        unless_zero(&mut own, any, format, &[&[label][..], &new, &old].concat());
        let names = self.nest.plan.code.versions.iter().map(|own| {
            format!("the version for {}{}", own.purpose, self.nest.variant.processor.suffix())
        });
        for (number, name) in ["the original loops".into()].into_iter().chain(names).enumerate() {
            let counters = [0, 1, 2, 3]
                .map(|word| own.word_in(profile.choices, number as i128 * CHOICE_WORDS + word));
            let ([estimate, clock, trial, cycles], chosen) =
                (counters.map(|each| read(&own, each)), sum(&own, &counters[..3]));
            let ([runs, whole, part], name) =
                (tally(&own, number..number + 1), own.builder.text(&name));
            let format = "orthant:   %s: %llu in %llu.%03llu ms for an estimated %llu cycles; \
                %llu by the estimate, %llu by the clock, %llu on trial\n";
            unless_zero(
                &mut own,
                chosen,
                format,
                &[name, runs, whole, part, cycles, estimate, clock, trial],
            );
        }
        for (reason, counter) in &profile.failures {
            let (count, words) = (read(&own, *counter), own.builder.text(&reason.to_string()));
            unless_zero(
                &mut own,
                count,
                "orthant:   %llu failed the check that %s\n",
                &[count, words],
            );
        }
        own.builder.return_void();
        self.nest.draft.run_at_exit(printer);
    }
}
