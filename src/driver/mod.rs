//! Finds the regions of a function, and decides what to try after a refusal.
//!
//! Nothing here changes the host's IR: the result is a list of finished and verified replacements.

mod lanes;
mod pipeline;

pub use pipeline::{Planned, plan, rewrite};

use crate::ir::{Function, Host, LoopId, LoopStatus, Region, ValueId, is_degenerate_copy};
use crate::limits;
use crate::lower::{Code, Rvalue, SelfCheck, Step};
use crate::options::Options;
use crate::refusal::{Cause, Kind, Refusal, Result};
use crate::report::{Descriptions, Summary};
use crate::target::Target;
use std::collections::BTreeSet;

/// A refusal that took less than this part of the budget does not count against the nests inside.
const NEGLIGIBLE_PART: u64 = 16;

/// An inlined copy of more instructions is left to the lanes.
const MODELLED_COPY: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Polyhedral,
    Lanes,
    Wavefront,
}

/// What takes the place of a region.
pub struct Replacement {
    pub form: Form,
    pub region: Region,
    pub code: Code,
    pub summary: Summary,
    pub self_check: Option<SelfCheck>,
    /// Local variables whose lifetime markers must go, because the new loops have none.
    pub marked_locals: Vec<ValueId>,
}

impl Replacement {
    /// Calls `visit` on every step that will be emitted.
    pub fn walk(&self, visit: &mut dyn FnMut(&Step)) {
        self.code.walk(&mut |step| visit(step));
        let guard = self.self_check.iter().flat_map(|check| &check.guard);
        guard.for_each(|step| step.walk(&mut |step| visit(step)));
    }
}

/// What became of some sibling nests.
pub struct Outcome {
    pub nests: Vec<LoopId>,
    pub result: Result<Replacement>,
    /// The descriptions that were asked for, as far as the pipeline got.
    pub descriptions: Descriptions,
}

impl Outcome {
    fn refused(nest: LoopId, refusal: Refusal) -> Self {
        Self { nests: vec![nest], result: Err(refusal), descriptions: Descriptions::default() }
    }

    fn is(&self, kinds: &[Kind]) -> bool {
        self.result.as_ref().is_err_and(|refusal| kinds.contains(&refusal.kind()))
    }
}

pub struct Driver<'a> {
    pub function: &'a Function,
    pub host: &'a dyn Host,
    pub target: &'a Target,
    pub options: &'a Options,
    /// What rules out every nest of the function.
    pub obstacle: Option<Refusal>,
    /// Describe each model as text.
    pub prints: bool,
    /// Find out why a nest cannot gain.
    pub explains: bool,
}

impl Driver<'_> {
    pub fn optimize(&self) -> Vec<Outcome> {
        let loops = (0..self.function.loops.len()).map(LoopId::new);
        let mut outcomes = Vec::new();
        self.siblings(
            &loops.filter(|&own| self.function.loops[own].parent.is_none()).collect::<Vec<_>>(),
            None,
            &mut outcomes,
        );
        if !self.prints {
            self.prefer_lanes(&mut outcomes);
        }
        self.supply_later_regions(&mut outcomes);
        outcomes
    }

    /// Whether an inlined copy gets new code as a whole.
    pub fn gains(&self, copy: LoopId) -> bool {
        let modelled = || {
            let region =
                Region::of_nest(self.function, copy).ok().filter(|_| self.is_candidate(copy));
            region.is_some_and(|own| self.attempt(own, &mut { self.options.budget }).result.is_ok())
        };
        (self.suits_lanes(copy)
            && self.in_lanes(copy, &BTreeSet::new(), &Default::default()).result.is_ok())
            || modelled()
    }

    /// Scalar evolution sees through instructions, so new code may use a value of an earlier region
    /// that nothing after that region used before.
    fn supply_later_regions(&self, outcomes: &mut [Outcome]) {
        let mut used = BTreeSet::new();
        for outcome in outcomes.iter_mut().rev() {
            let Ok(plan) = &outcome.result else { continue };
            let inside = |value: &ValueId| {
                self.function.values[*value]
                    .home
                    .is_some_and(|(block, _)| plan.region.blocks.contains(&block))
            };
            let wanted: BTreeSet<_> = used.extract_if(.., inside).collect();
            if wanted.iter().any(|value| {
                plan.code.versions[0].results.iter().all(|(result, _)| result != value)
            }) {
                *outcome = match plan.form {
                    Form::Polyhedral => self
                        .attempt(Region { wanted, ..plan.region.clone() }, &mut {
                            self.options.budget
                        }),
                    _ => self.in_lanes(outcome.nests[0], &wanted, &Default::default()),
                };
            }
            for plan in outcome.result.iter() {
                plan.walk(&mut |step| {
                    if let Step::Define(_, Rvalue::Outside(value)) = step {
                        used.insert(*value);
                    }
                });
            }
        }
    }

    fn is_candidate(&self, nest: LoopId) -> bool {
        let writes = || {
            self.function.loops[nest]
                .blocks
                .iter()
                .flat_map(|&block| &self.function.blocks[block].values)
                .any(|&value| self.function.pointer(value).is_some())
        };
        let status = self.function.loops[nest].status;
        !matches!(status, LoopStatus::Finished | LoopStatus::Spare)
            && (status != LoopStatus::Inlined || self.values_of(nest).count() <= MODELLED_COPY)
            && (self.options.force
                || self.prints
                || status == LoopStatus::Recovered
                || (self.function.height(nest) > 1
                    && writes()
                    && !is_degenerate_copy(self.function, self.host, nest)))
    }

    /// `shared` is what is left of the budget of a nest around these, if that one has drawn on it.
    fn siblings(
        &self,
        loops: &[LoopId],
        mut shared: Option<&mut u64>,
        outcomes: &mut Vec<Outcome>,
    ) {
        let mut done = BTreeSet::new();
        for &nest in loops {
            let own = &self.function.loops[nest];
            if own.status == LoopStatus::Spare && self.function.height(nest) > 2 {
                self.siblings(&own.children, shared.as_deref_mut(), outcomes);
            }
            if done.contains(&nest) || !self.is_candidate(nest) {
                continue;
            }
            let mut own = self.options.budget;
            let is_shared = shared.is_some();
            let left = shared.as_deref_mut().unwrap_or(&mut own);
            let alone =
                self.obstacle.clone().map_or_else(|| Region::of_nest(self.function, nest), Err);
            let Some(region) = alone.ok().and_then(|alone| self.joined(&alone, &done)) else {
                self.alone(nest, left, outcomes);
                continue;
            };
            let joined = self.attempt(region, left);
            if !joined.is(&[Kind::Unsupported, Kind::Limit, Kind::Budget]) {
                done.extend(joined.nests.iter().copied());
                outcomes.push(joined);
                continue;
            }
            // The next nest starts a region of its own, unless that has turned out to be dear.
            let count = if self.is_negligible(*left) { 1 } else { joined.nests.len() };
            for &each in &joined.nests[..count] {
                done.insert(each);
                if !is_shared {
                    // Each would have had a budget of its own, had they not been joined.
                    *left = self.options.budget;
                }
                self.alone(each, left, outcomes);
            }
        }
    }

    fn is_negligible(&self, left: u64) -> bool {
        self.options.budget - left <= self.options.budget / NEGLIGIBLE_PART
    }

    /// The nest by itself, or failing that the nests inside it.
    fn alone(&self, nest: LoopId, left: &mut u64, outcomes: &mut Vec<Outcome>) {
        let outcome =
            match self.obstacle.clone().map_or_else(|| Region::of_nest(self.function, nest), Err) {
                Ok(_) if *left == 0 => Outcome::refused(nest, Cause::Budget.into()),
                Ok(region) => self.attempt(region, left),
                Err(refusal) => Outcome::refused(nest, refusal),
            };
        let is_settled = outcome.result.is_ok() || outcome.is(&[Kind::NoGain]);
        outcomes.push(outcome);
        // A copy is of use only as a whole.
        if !is_settled && self.function.loops[nest].status != LoopStatus::Inlined {
            let shared = (!self.is_negligible(*left)).then_some(left);
            self.siblings(&self.function.loops[nest].children, shared, outcomes);
        }
    }

    /// The base pointers that a nest accesses.
    fn bases(&self, nest: LoopId) -> BTreeSet<ValueId> {
        let base = |block: &crate::ir::Block, value| {
            self.host.evolution(self.function.pointer(value)?, block.innermost)?.base()
        };
        let blocks =
            self.function.loops[nest].blocks.iter().map(|&block| &self.function.blocks[block]);
        blocks
            .flat_map(|block| block.values.iter().filter_map(|&value| base(block, value)))
            .collect()
    }

    /// The region with the nests after it that work on the same arrays, if there are any.
    fn joined(&self, first: &Region, done: &BTreeSet<LoopId>) -> Option<Region> {
        let (mut region, mut bases) = (first.clone(), self.bases(first.nests[0]));
        while let Some(longer) = region
            .extended(self.function, self.host)
            .filter(|longer| longer.nests.len() <= limits::NESTS)
        {
            let next = *longer.nests.last().expect("just added");
            let theirs = self.bases(next);
            if done.contains(&next) || !self.is_candidate(next) || theirs.is_disjoint(&bases) {
                break;
            }
            bases.extend(theirs);
            region = longer;
        }
        let is_copy = self.function.loops[first.nests[0]].status == LoopStatus::Inlined;
        (region.nests.len() > 1 && !is_copy).then_some(region)
    }
}
