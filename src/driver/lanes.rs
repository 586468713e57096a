//! Which loops run in lanes: those for which that beats what the polyhedral plans make of them.

use super::{Driver, Form, Outcome, Replacement};
use crate::ir::{Kind, LoopId, LoopStatus, Op, Region, Type, ValueId, is_degenerate_copy};
use crate::lanes::{self, Role, bottom_test};
use crate::refusal::{self, Cause, Result, contain};
use crate::report::{self, Descriptions};
use crate::{lower, verify};
use std::collections::{BTreeMap, BTreeSet};

/// The estimated gain below which a loop is left as it is.
const LEAST_GAIN: f64 = 1.5;
/// What a loop has to gain over one inside it, whose lanes cost less code and a simpler guard.
const OUTER_GAIN: f64 = 1.2;
/// An innermost loop with fewer operations on reals has nothing to split off.
const LEAST_OPERATIONS: usize = 4;

/// An innermost loop over records that takes less, at the usual length, does not repay its guard.
const LEAST_RECORD_CYCLES: f64 = 4000.0;

/// A loop's new code, and the share of the loop's time that is left.
struct Found {
    outcome: Outcome,
    gain: f64,
}

impl Driver<'_> {
    pub(super) fn values_of(&self, own: LoopId) -> impl Iterator<Item = ValueId> {
        let blocks = self.function.loops[own].blocks.iter();
        blocks.flat_map(|&block| &self.function.blocks[block].values).copied()
    }

    /// Whether nothing that is quick to see speaks against lanes.
    pub(super) fn suits_lanes(&self, root: LoopId) -> bool {
        let function = self.function;
        let is_open = |own: LoopId| {
            matches!(function.loops[own].status, LoopStatus::Open | LoopStatus::Inlined)
        };
        let computes = |&own: &ValueId| {
            let own = &function.values[own];
            matches!(own.ty, Type::Float { .. })
                && matches!(own.kind, Kind::Pure { op, .. } if op != Op::Select)
                    | matches!(own.kind, Kind::SetsErrno { .. })
        };
        let status = function.loops[root].status;
        self.target.estimates
            && self.target.has_room_for_tiles()
            && self.obstacle.is_none()
            && self.values_of(root).count() as u64 <= self.options.budget
            && function.loops[root]
                .blocks
                .iter()
                .filter_map(|&own| function.blocks[own].innermost)
                .all(is_open)
            && (self.options.lanes_first
                || status == LoopStatus::Inlined
                || function.height(root) > 1
                || self.values_of(root).filter(computes).count() >= LEAST_OPERATIONS)
            && bottom_test(function, root)
                .is_some_and(|(latch, _)| self.host.repeats(root, latch, true).is_some())
            && !is_degenerate_copy(function, self.host, root)
    }

    /// `wanted` are values of the loop that the new code of later regions uses.
    pub(super) fn in_lanes(
        &self,
        root: LoopId,
        wanted: &BTreeSet<ValueId>,
        inner_gains: &BTreeMap<LoopId, f64>,
    ) -> Outcome {
        let mut descriptions = Descriptions::default();
        self.host.trace(Some("Orthant lanes"));
        let result = contain(|| self.replacement(root, wanted, inner_gains, &mut descriptions));
        self.host.trace(None);
        if let Err(refusal) = &result {
            log::info!("{}: no lanes for {root:?}: {}", self.function.name, refusal.cause);
        }
        Outcome { nests: vec![root], result, descriptions }
    }

    fn replacement(
        &self,
        root: LoopId,
        wanted: &BTreeSet<ValueId>,
        inner_gains: &BTreeMap<LoopId, f64>,
        descriptions: &mut Descriptions,
    ) -> Result<Replacement> {
        let Self { function, host, target, options, .. } = *self;
        let (latch, target_block) = bottom_test(function, root).ok_or(Cause::NoBound)?;
        let blocks = function.loops[root].blocks.iter().copied().collect();
        let region = Region {
            nests: vec![root],
            blocks,
            exiting: vec![latch],
            target: target_block,
            wanted: wanted.clone(),
        };
        region.check_entry(function)?;
        let plan = lanes::plan(function, host, target, root, wanted, inner_gains)?;
        let is_inlined = function.loops[root].status == LoopStatus::Inlined;
        // The host's vectorizer takes an innermost loop, unless a part of it has to keep its order,
        // or it does much work on records.
        let is_the_hosts = function.height(root) == 1
            && plan.split.serial.values.is_empty()
            && (plan.estimate.bundles.is_empty() || plan.estimate.cycles < LEAST_RECORD_CYCLES)
            && !is_inlined;
        let sets_errno = self
            .values_of(root)
            .any(|own| matches!(function.values[own].kind, Kind::SetsErrno { .. }));
        let is_in_order =
            plan.body.groups.iter().all(|own| matches!(own.role, Role::Read | Role::Serial));
        if sets_errno && !target.locates_errno {
            return Err(Cause::NotInLanes.into());
        } else if !options.lanes_first
            && (is_the_hosts
                || (plan.estimate.gain < LEAST_GAIN
                    && (!options.force || is_in_order || !plan.split.serial.loops.is_empty())))
        {
            return Err(Cause::GoodOrder.into());
        }
        verify::verify_lanes(&plan)?;
        let (code, check) = lower::lanes::code(&plan, target, options)?;
        descriptions.page = options.report.as_ref().map(|_| report::lanes::details(&plan, &code));
        let mut summary = report::lanes::summary(&plan, &code);
        if is_inlined {
            summary.changes.insert(0, "inlined the calls".into());
        }
        summary.unchecked =
            check.as_ref().and_then(|own| Some(own.as_ref().err()?.cause.to_string()));
        let self_check = check.and_then(Result::ok);
        let form = if plan.body.wave.is_some() { Form::Wavefront } else { Form::Lanes };
        let markers = self.values_of(root).filter(|&own| function.values[own].kind == Kind::Marker);
        let locals = markers.flat_map(|own| &function.values[own].operands).copied();
        let marked_locals =
            locals.filter(|&own| function.values[own].kind == Kind::Allocate).collect();
        Ok(Replacement { region, code, summary, self_check, marked_locals, form })
    }

    /// The best loops for lanes among `root` and those inside it. `gains` has the polyhedral ones.
    fn best_lanes(
        &self,
        root: LoopId,
        gains: &BTreeMap<LoopId, f64>,
        is_taken: bool,
    ) -> Vec<Found> {
        let is_taken = is_taken || gains.contains_key(&root);
        let is_whole =
            matches!(self.function.loops[root].status, LoopStatus::Inlined | LoopStatus::Spare);
        let children = self.function.loops[root].children.iter().filter(|_| !is_whole);
        let inner: Vec<_> =
            children.flat_map(|&own| self.best_lanes(own, gains, is_taken)).collect();
        // Inside a polyhedral plan, only a nest of two loops can do something that the search cannot.
        if !self.suits_lanes(root)
            || (is_taken && !self.options.lanes_first && self.function.height(root) != 2)
        {
            return inner;
        }
        let mut others = gains.clone();
        others.extend(inner.iter().map(|own| (own.outcome.nests[0], own.gain * OUTER_GAIN)));
        let outcome = self.in_lanes(root, &BTreeSet::new(), &others);
        match &outcome.result {
            Err(refusal) if refusal.kind() == refusal::Kind::Internal => {
                vec![Found { outcome, gain: 1.0 }]
            }
            Ok(found) if inner.is_empty() || found.summary.gain > 1.0 => {
                let inner_gain = inner.iter().map(|own| own.gain).fold(1.0, f64::max);
                vec![Found { gain: found.summary.gain * inner_gain, outcome }]
            }
            _ => inner,
        }
    }

    /// Whether the loops in lanes should take the place of a polyhedral plan around them. The two
    /// estimates are too unlike to go by alone. But where that plan can only jam scalars, lanes win if
    /// they make a wavefront or share the divider, and leave none of the deepest loops out.
    fn beats(&self, found: &[Found], plan: &Replacement) -> bool {
        let (function, first) = (self.function, &plan.code.versions[0]);
        let divides = |own: ValueId| {
            matches!(function.values[own].kind, Kind::Pure { op: Op::FloatDivide, .. })
        };
        // The plan's gain counts its threads, which the lanes have too.
        let threads =
            if self.options.parallel { self.target.costs.threaded_speed_factor } else { 1.0 };
        let wins = |own: &&Found| {
            let is_wave = own.outcome.result.as_ref().is_ok_and(|own| own.form == Form::Wavefront);
            own.gain * threads > plan.summary.gain
                // Tiles along a front can have threads, and lanes along one cannot.
                && !(is_wave && self.options.parallel)
                && ((is_wave && first.vector_bits == 0)
                    || (own.outcome.result.is_ok()
                        && self.values_of(own.outcome.nests[0]).any(divides)))
        };
        let loops = plan.region.blocks.iter().filter_map(|&own| function.blocks[own].innermost);
        let depth = |own: LoopId| function.around(Some(own)).count();
        let deepest = loops.clone().map(depth).max();
        let is_covered = |inner: LoopId| {
            found.iter().filter(wins).any(|own| self.holds(own.outcome.nests[0], inner))
        };
        first.jams
            && !self.options.force
            && loops.filter(|&own| Some(depth(own)) == deepest).all(is_covered)
    }

    fn holds(&self, outer: LoopId, inner: LoopId) -> bool {
        self.function.around(Some(inner)).any(|own| own == outer)
    }

    /// Replaces the outcomes around and inside each loop that gains more in lanes.
    pub(super) fn prefer_lanes(&self, outcomes: &mut Vec<Outcome>) {
        let function = self.function;
        let planned = outcomes.iter().filter_map(|own| own.result.as_ref().ok());
        let gains = planned
            .flat_map(|own| own.region.nests.iter().map(|&nest| (nest, own.summary.gain.max(1.0))));
        let gains: BTreeMap<_, _> = gains.filter(|_| !self.options.lanes_first).collect();
        let roots = (0..function.loops.len())
            .map(LoopId::new)
            .filter(|&own| function.loops[own].parent.is_none());
        let found: Vec<_> = roots.flat_map(|own| self.best_lanes(own, &gains, false)).collect();
        outcomes.retain(|other| !other.result.as_ref().is_ok_and(|own| self.beats(&found, own)));
        let holds = |outer: LoopId, inner: LoopId| self.holds(outer, inner);
        for Found { outcome, .. } in found {
            let root = outcome.nests[0];
            let prevails = |other: &Outcome| match &other.result {
                Ok(_) if self.options.lanes_first => false,
                Ok(_) if other.nests.iter().any(|&nest| holds(nest, root)) => true,
                Ok(_) => self.options.force && other.nests.iter().any(|&nest| holds(root, nest)),
                Err(_) => false,
            };
            if outcome.result.is_err() || !outcomes.iter().any(prevails) {
                let is_related = |other: &Outcome| {
                    other.nests.iter().any(|&nest| holds(nest, root) || holds(root, nest))
                };
                outcomes.retain(|other| {
                    outcome.result.is_err()
                        || other.is(&[refusal::Kind::Internal])
                        || !is_related(other)
                });
                outcomes.push(outcome);
            }
        }
        outcomes.sort_by_key(|own| function.loops[own.nests[0]].header);
    }
}
