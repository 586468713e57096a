//! The option `profile`: counters around both versions of a nest, and their report at exit.

use super::steps::Emitter;
use crate::llvm::{Builder, Opcode, Predicate, Value};
use orthant_core::lower::Code;
use orthant_core::model::Reason;

/// `TIME_UTC`, the one clock that ISO C has on every system.
const CLOCK: i128 = 1;
const NANOSECONDS_PER_SECOND: i128 = 1_000_000_000;

#[derive(Clone, Copy)]
pub enum Version {
    Optimized,
    Original,
}

impl Version {
    pub fn name(self) -> &'static str {
        match self {
            Version::Optimized => "optimized",
            Version::Original => "original",
        }
    }
}

/// The atomic counters of one nest.
pub struct Profile {
    runs: [Value; 2],
    nanoseconds: [Value; 2],
    failures: Vec<(Reason, Value)>,
    /// A variable: when the running version started, or 0. The original has other ways in than the guard.
    start: Value,
}

impl Profile {
    pub fn new(function: Value, code: &Code) -> Self {
        let builder = Builder::new(function);
        let counter = || builder.global(builder.int(64), "orthant.counter");
        Self {
            runs: [counter(), counter()],
            nanoseconds: [counter(), counter()],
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

    pub fn start_timing(&self, version: Version) {
        let Some(profile) = &self.nest.profile else { return };
        self.builder.fetch_add(profile.runs[version as usize], self.builder.int(64).constant(1));
        self.builder.store(self.now(), profile.start, None);
    }

    pub fn stop_timing(&self, version: Version) {
        let Some(profile) = &self.nest.profile else { return };
        let (builder, word) = (&self.builder, self.builder.int(64));
        let start = builder.load(word, profile.start, None);
        let elapsed = builder.binary(Opcode::LLVMSub, self.now(), start);
        let started = builder.compare(Predicate::LLVMIntNE, start, word.zero());
        let elapsed = builder.select(started, elapsed, word.zero());
        builder.fetch_add(profile.nanoseconds[version as usize], elapsed);
        builder.store(word.zero(), profile.start, None);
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
        let (builder, runs) = (&own.builder, profile.runs.map(|counter| read(&own, counter)));
        let [new, old] = profile.nanoseconds.map(|counter| {
            let real = builder.cast(Opcode::LLVMSIToFP, read(&own, counter), builder.double());
            builder.binary(Opcode::LLVMFDiv, real, builder.double().real(1e6))
        });
        let (label, any) =
            (builder.text(&self.nest.label), builder.binary(Opcode::LLVMOr, runs[0], runs[1]));
        let format = "orthant: %s: optimized %llu in %.3f ms, original %llu in %.3f ms\n";
        unless_zero(&mut own, any, format, &[label, runs[0], new, runs[1], old]);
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
