//! From a plan in lanes to its guard and its steps.

mod blocks;
mod bundles;
mod check;
mod guard;
mod memory;
mod operations;
mod scratch;
mod threads;
mod walk;
mod wave;
mod writer;

use super::thresholds::LEAST_RETURN;
use super::{Code, Rvalue, Selector, SelfCheck, Step, Version};
use crate::int::{Cond, Poly};
use crate::ir::{Kind, Type, ValueId};
use crate::lanes::{Need, Plan, Slice};
use crate::model::Reason;
use crate::options::{Choose, Options};
use crate::refusal::{Cause, Result};
use crate::target::{LINE_BYTES, Target};
use writer::{Key, Scratch, Writer, scalar};

/// The threshold is lowered by the estimated gain, up to this.
const TRUSTED_RETURN: f64 = 3.0;

impl<'p> Writer<'p> {
    /// Sets the inputs of the choice, and sends a small call to the original.
    fn threshold(&mut self, force: bool) -> Result<()> {
        let estimate = &self.plan.estimate;
        for (var, length) in (0..).zip(&estimate.lengths) {
            self.bind(length);
            let length = self.index(Poly::max([length.clone(), 1.into()]));
            self.take(var, length);
        }
        let cycles = self.target.costs.choice_cycles * LEAST_RETURN
            / estimate.gain.clamp(1.0, TRUSTED_RETURN);
        let condition = Cond::at_most((cycles / estimate.cycles_per_work) as i128, &estimate.work);
        match condition.as_bool().or(force.then_some(true)) {
            Some(false) if !force => return Err(Cause::TooShort.into()),
            None => self.push(Step::Require { condition, bits: 64, reason: Reason::Worthwhile }),
            _ => {}
        }
        Ok(())
    }

    /// Lanes that are inactive or guess compute what the source does not, which must not trap.
    fn require_no_traps(&mut self) {
        let (plan, values) = (self.plan, &self.plan.body.forms.flow.function.values);
        let is_real = |own: &ValueId| matches!(values[*own].ty, Type::Float { .. });
        let may_trap = |&value: &ValueId| {
            let (flow, own) = (&plan.body.forms.flow, &values[value]);
            let is_masked = || {
                flow.home(value)
                    .is_some_and(|home| !plan.body.variance.spread.masks(flow, home).is_empty())
            };
            matches!(own.kind, Kind::Pure { .. } | Kind::SetsErrno { .. })
                && (is_real(&value) || own.operands.iter().any(is_real))
                && (is_masked() || plan.split.serial_values.contains(&value))
        };
        if plan.split.lanes.values.iter().any(may_trap) {
            let is_quiet = self.define(Rvalue::TrapsAreOff, scalar(Type::BOOL));
            self.push(Step::Demand(is_quiet, Reason::NoTraps));
        }
    }

    /// Places all that lives in the heap block, and gives its size.
    fn lay_out(&mut self, cap: i128) -> Poly {
        let (plan, body, mut size) = (self.plan, &self.plan.body, Poly::default());
        let lanes = i128::from(plan.estimate.stretches[0].lanes);
        let mut place = |own: &mut Self, count: &Poly, bytes: i128| {
            let (start, needed) = (size.clone(), Poly::max([count.clone(), 0.into()]) * bytes);
            own.require([Cond::at_most(needed.clone() + &start, cap)], Reason::Memory);
            size = own.named(&((needed + LINE_BYTES - 1).floor(LINE_BYTES) * LINE_BYTES + &start));
            start
        };
        for (group, own) in body.scratch_groups() {
            let ([low, high], first) = (&self.hull(group).ends, &body.accesses[own.members[0]]);
            let relative =
                |end: &Poly| end.with(first.origin.as_atom().expect("a parameter"), &0.into());
            let (low, high, bytes) = (relative(low), relative(high), first.bytes());
            let (cells, low) = (self.named(&(high - &low + 1).floor(bytes)), self.named(&low));
            let (start, marks) = (place(self, &cells, bytes * lanes), place(self, &cells, 1));
            self.scratch.insert(group, Scratch { low, cells, bytes, start, marks });
        }
        for (&load, pack) in &plan.estimate.packs {
            let start = place(self, &pack.length, self.type_of(load).bytes() * lanes);
            self.panels.insert(load, start);
        }
        // A serial part that does not go through the columns needs only the last of each row.
        if let Some(wave) =
            body.wave.iter().find(|own| plan.split.serial.loops.contains(&own.inner))
        {
            let is_inside = |&&own: &&ValueId| {
                body.forms.flow.home(own).map(|own| body.forms.flow.level(own)) == Some(wave.inner)
            };
            for &value in plan.split.serial.given.iter().filter(is_inside) {
                let start = place(
                    self,
                    &(wave.columns.clone() + wave.skew * lanes),
                    self.type_of(value).bytes() * lanes,
                );
                self.columns.insert(value, start);
            }
        }
        size
    }

    fn loops(&mut self, whole: &'p Slice) -> Vec<(ValueId, super::Temp)> {
        let (plan, flow) = (self.plan, &self.plan.body.forms.flow);
        for phi in
            flow.phis(flow.header(flow.root)).filter(|phi| !plan.body.forms.counters.contains(phi))
        {
            let start = flow.ends(phi).expect("the region has one entry")[0];
            let start = self.define(Rvalue::Outside(start), scalar(self.type_of(phi)));
            self.set(Key::Phi(phi), start);
        }

        let (vectors, scalars): (Vec<_>, Vec<_>) =
            plan.estimate.stretches.iter().partition(|own| own.lanes > 1);
        vectors.into_iter().for_each(|&stretch| self.stretch(stretch, whole));
        self.copy_scratch_out();
        scalars.into_iter().for_each(|&stretch| self.stretch(stretch, whole));
        let result = |&value: &ValueId| {
            let key = self.carrier_of(value).map_or(Key::Result(value), Key::Phi);
            (value, self.get(key, scalar(self.type_of(value))))
        };
        plan.body.results.iter().map(result).collect()
    }
}

/// All that the body does.
fn whole(plan: &Plan) -> Slice {
    let (body, flow) = (&plan.body, &plan.body.forms.flow);
    let matters = |&&own: &&ValueId| {
        body.has_effect(own) || body.results.contains(&own) || flow.carrier(own) == Some(flow.root)
    };
    body.forms.source_slice(flow.values.iter().filter(matters).map(|&own| Need::Value(own)))
}

/// With the option `self-check`, also the check or why there is none.
pub fn code(
    plan: &Plan,
    target: &Target,
    options: &Options,
) -> Result<(Code, Option<Result<SelfCheck>>)> {
    let (whole, estimate) = (whole(plan), &plan.estimate);
    let (mut writer, mut verdict) = (Writer::new(plan, target), Ok(()));
    let is_threaded = options.parallel && threads::suit(plan);
    let chooses = !options.force || options.choose == Choose::Rotate;
    let threshold =
        writer.body(|own| verdict = if chooses { own.threshold(options.force) } else { Ok(()) });
    verdict?;
    let (mut heap_bytes, mut check) = (Poly::default(), None);
    let separation = writer.body(|own| {
        own.require_no_traps();
        own.conditions();
        check = options.self_check.then(|| own.self_check());
        if let Some(wave) = &plan.body.wave {
            let least = wave::least_columns(wave, estimate.stretches[0].lanes);
            own.require([Cond::at_most(least, &wave.columns)], Reason::Worthwhile);
        }
        // Copies that fit no cache would make memory the limit.
        let cap = i128::from(options.max_bytes);
        heap_bytes = own.lay_out(cap.min(2 * target.caches[2]));
        if is_threaded {
            heap_bytes = own.heap_for_threads(&heap_bytes, cap);
        }
    });
    if !heap_bytes.is_zero() && !target.hosted {
        return Err(Cause::NoHeap.into());
    }
    let (mut marks, mut results) = (Default::default(), Vec::new());
    let rehearsal = writer.body(|own| {
        marks = if own.scratch.is_empty() { Default::default() } else { own.rehearse() }
    });
    let body = writer.body(|own| {
        own.copy_scratch_in(&marks);
        own.push(Step::Assign(own.first, 0.into()));
        if is_threaded {
            own.on_threads(&marks, options.force);
        }
        results = own.loops(&whole);
    });
    let guard = writer.body(|own| {
        [&rehearsal, &body].into_iter().for_each(|steps| own.bind_for(steps));
        if !heap_bytes.is_zero() {
            own.push(Step::Allocate(heap_bytes.clone()));
        }
        rehearsal.into_iter().for_each(|step| own.push(step));
    });
    let never_holds = |step: &Step| matches!(step, Step::Require { condition, .. } if condition.as_bool() == Some(false));
    if let Some(Step::Require { reason, .. }) = separation.iter().find(|step| never_holds(step)) {
        return Err(Cause::NeverHolds(reason.to_string()).into());
    } else if writer.guard.overflows {
        return Err(Cause::WideBounds.into());
    } else if writer.stack.values().map(|&(_, bytes)| i128::from(bytes)).sum::<i128>()
        > target.stack_bytes()
    {
        return Err(Cause::SmallFrame.into());
    }
    let version = Version {
        program: None,
        purpose: "lanes".into(),
        guard,
        body,
        results,
        vector_bits: writer.vector_bits,
        jams: false,
        heap_bytes: Some(heap_bytes).filter(|own| !own.is_zero()),
    };
    let is_timed = options.choose == Choose::Measure
        && target.has_clock
        && !options.self_check
        && !estimate.has_loose_results;
    let selector = chooses.then(|| Selector {
        inputs: estimate.lengths.len() as u32,
        work: estimate.work.clone(),
        routine: estimate.routine.clone(),
        is_timed,
    });
    Ok((
        Code { threshold, guard: Vec::new(), selector, separation, versions: vec![version] },
        check,
    ))
}
