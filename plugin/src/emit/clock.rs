//! The clock, which overrules the estimates for a class of sizes that is called again.
//!
//! Time passes in *rounds*. All calls of a round run one version, and the first call after it is
//! timed, so it finds that version warm and the other calls write nothing. The best version earns
//! credit, and a rival gets a round once the credit is many times what that round is expected to
//! lose. The price doubles with each trial. A race between threads can only spoil a measurement.

use super::choice::{Why, slot};
use super::steps::Emitter;
use super::word::Word;
use crate::llvm::{Builder, Value};
use orthant_core::cost::{HIGHEST_RATE, RATE_WORK};

/// About a tenth of a millisecond: long enough for caches and wide vector units to warm up.
const ROUND_TICKS: i128 = 1 << 18;
const LONGEST_TICKS: i128 = 1 << 50;
/// The credit for a first trial, in expected losses. The original is never slower than the program
/// was, so it comes cheaper.
const PRICE: i128 = 32;
const ORIGINAL_PRICE: i128 = 16;
const MOST_DOUBLINGS: i128 = 12;
/// As parts of the best rate: the least loss that a trial is taken to risk, the most that the rate
/// rises in a round, what a rival has to gain, and what it has to promise for a trial at once.
const LEAST_LOSS_PART: i128 = 4;
const RISE_PART: i128 = 4;
const MARGIN_PART: i128 = 32;
const PROMISE_PART: i128 = 8;

/// The variables in which a timed call keeps what it has to report.
pub struct Ticket {
    /// Null unless a call is being timed. The original has other ways in than the guard.
    slot: Value,
    /// The slot's first word, the work, and the start.
    words: Value,
}

impl Ticket {
    pub fn new(function: Value) -> Self {
        let builder = Builder::new(function);
        Self {
            slot: builder.cleared_variable(builder.pointer()),
            words: builder.variable(builder.int(64).array(3), None),
        }
    }
}

impl Emitter<'_> {
    fn ticks(&self) -> Word<'_> {
        self.word(self.builder.intrinsic("llvm.readcyclecounter", &[], &[]))
    }

    fn numbers(&self) -> std::ops::RangeInclusive<i128> {
        0..=self.nest.plan.code.versions.len() as i128
    }

    /// Starts a slot anew. Its first call is cold, and so is not timed.
    pub fn reset_clock(&self, slot: Value, best: Value) {
        if self.nest.ticket.is_some() {
            self.share(slot, slot::BEST, best);
            self.share(slot, slot::STAMP, self.ticks());
            let counts =
                self.numbers().flat_map(|number| [slot::MEASURED + number, slot::TRIALS + number]);
            counts.chain([slot::CREDIT]).for_each(|word| self.share(slot, word, 0));
        }
    }

    pub fn start_clock(&self, slot: Value, head: Value, work: Value) {
        let Some(ticket) = &self.nest.ticket else { return };
        let now = self.ticks();
        let is_due = (now - self.shared(slot, slot::STAMP)).reaches(ROUND_TICKS);
        self.builder.store(is_due.select(slot, slot.ty().zero()).value, ticket.slot, None);
        for (position, value) in (0..).zip([head, work, now.value]) {
            self.builder.store(value, self.word_in(ticket.words, position), None);
        }
    }

    /// At the end of the region: if the call was timed, settles what the next round runs.
    pub fn report_time(&mut self) {
        let Some(ticket) = &self.nest.ticket else { return };
        let slot = self.builder.load(self.builder.pointer(), ticket.slot, None);
        self.rarely(self.word(slot).is_not(slot.ty().zero()).value, |own| {
            own.builder.store(slot.ty().zero(), ticket.slot, None);
            match (own.nest.outlines, own.nest.recorder.get()) {
                (false, _) => own.record(slot, ticket.words),
                (true, known) => {
                    _ = own
                        .builder
                        .call(known.unwrap_or_else(|| own.recorder()), &[slot, ticket.words])
                }
            }
        });
    }

    /// The function that does the recording for both ends of the region.
    fn recorder(&self) -> Value {
        let signature =
            self.builder.signature(self.builder.void(), &[self.builder.pointer(); 2], false);
        let function = self.nest.draft.helper("orthant.record", signature);
        let own = Emitter::new(self.nest, function);
        own.builder.move_to_end(own.builder.new_block("entry"));
        own.locate_at_nest();
        own.builder.leave_unoptimized();
        own.builder.spare_registers();
        own.record(function.arguments()[0], function.arguments()[1]);
        own.builder.return_void();
        self.nest.recorder.set(Some(function));
        function
    }

    fn record(&self, slot: Value, ticket: Value) {
        let now = self.ticks();
        let [head, work, start] = [0, 1, 2].map(|position| {
            self.word(self.builder.load(now.value.ty(), self.word_in(ticket, position), None))
        });
        let rate = ((now - start).min(LONGEST_TICKS) * RATE_WORK / work.positive())
            .min(HIGHEST_RATE)
            .max(1);
        let (ran, best) = (head & slot::NUMBER, self.shared(slot, slot::BEST));
        let (is_best, held) = (ran.is(best), self.shared(slot, best + slot::MEASURED));
        // An interrupt makes one call slow; a change of the data makes them all slow.
        let rate = (is_best & held.is_not(0)).select(rate.min(held + held / RISE_PART + 1), rate);
        self.share(slot, ran + slot::MEASURED, rate);
        let trials = self.shared(slot, ran + slot::TRIALS);
        self.share(
            slot,
            ran + slot::TRIALS,
            is_best.select(trials, (trials + 1).min(MOST_DOUBLINGS)),
        );
        let best = rate.is_below(held - held / MARGIN_PART).select(ran, best);
        self.share(slot, slot::BEST, best);
        let credit = is_best.select(self.shared(slot, slot::CREDIT) + rate, 0);
        let affordable = |next, rival| {
            (is_best & best.is_not(rival) & credit.reaches(self.price(slot, rival, best, rate)))
                .select(rival, next)
        };
        let next = self.numbers().rev().fold(best, affordable);
        self.share(slot, slot::CREDIT, credit);
        self.share(slot, slot::STAMP, start);
        let so_far = (head >> slot::NUMBER_BITS & slot::NUMBER).is(Why::Estimate as i128);
        let why = next
            .is(best)
            .select(so_far.select(Why::Estimate as i128, Why::Clock as i128), Why::Trial as i128);
        self.share(
            slot,
            slot::HEAD,
            head >> slot::CHOICE_BITS << slot::CHOICE_BITS | why << slot::NUMBER_BITS | next,
        );
    }

    /// The credit that a round of `rival` takes, where the best version runs at `rate`.
    fn price<'w>(&'w self, slot: Value, rival: i128, best: Word<'w>, rate: Word<'w>) -> Word<'w> {
        let [estimated, measured, trials] = [slot::ESTIMATED, slot::MEASURED, slot::TRIALS]
            .map(|word| self.shared(slot, word + rival));
        // The estimates are better at ratios than at cycles.
        let scaled =
            (rate * estimated / self.shared(slot, best + slot::ESTIMATED).max(1)).min(HIGHEST_RATE);
        let expected = measured
            .is(0)
            .select(if rival == 0 { scaled.min(estimated) } else { scaled }, measured);
        let loss = (expected.max(rate) - rate).max(rate / LEAST_LOSS_PART);
        let promises = expected.is_below(rate - rate / PROMISE_PART);
        let at_once = if rival == 0 { promises } else { promises & measured.is_not(0) };
        at_once.select(0, (loss * if rival == 0 { ORIGINAL_PRICE } else { PRICE }) << trials)
    }
}
