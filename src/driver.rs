//! Finds the regions of a function and takes each through the whole pipeline.
//!
//! Nothing here changes the host's IR: the result is a list of finished and checked plans.

use crate::ir::{Function, Host, LoopId, LoopStatus, Region, ValueId, is_degenerate_copy};
use crate::lower::{self, Code, Rvalue, SelfCheck, Step};
use crate::model::{self, Model};
use crate::options::Options;
use crate::refusal::{Kind, Refusal, Result, contain};
use crate::report::{self, Summary};
use crate::target::Target;
use crate::{deps, isl, limits, schedule, storage};
use std::collections::BTreeSet;

/// What replaces a region.
pub struct Plan {
    pub region: Region,
    pub code: Code,
    pub summary: Summary,
    pub self_check: Option<SelfCheck>,
    /// Local variables whose lifetime markers must go, because the new loops have none.
    pub marked_locals: Vec<ValueId>,
}

impl Plan {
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
    pub result: Result<Plan>,
    /// The descriptions that were asked for, as far as the pipeline got.
    pub descriptions: report::Descriptions,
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
}

impl Driver<'_> {
    pub fn optimize(&self) -> Vec<Outcome> {
        let loops = (0..self.function.loops.len()).map(LoopId::new);
        let mut outcomes = Vec::new();
        self.siblings(
            &loops.filter(|&own| self.function.loops[own].parent.is_none()).collect::<Vec<_>>(),
            &mut outcomes,
        );
        self.supply_later_regions(&mut outcomes);
        outcomes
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
            if wanted
                .iter()
                .any(|value| plan.code.results.iter().all(|(result, _)| result != value))
            {
                *outcome = self.attempt(Region { wanted, ..plan.region.clone() });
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
        self.function.loops[nest].status != LoopStatus::Finished
            && (self.options.force
                || self.prints
                || (self.function.height(nest) > 1
                    && writes()
                    && !is_degenerate_copy(self.function, self.host, nest)))
    }

    fn siblings(&self, loops: &[LoopId], outcomes: &mut Vec<Outcome>) {
        let mut done = BTreeSet::new();
        for &nest in loops.iter().filter(|&&nest| self.is_candidate(nest)) {
            if done.contains(&nest) {
                continue;
            }
            let alone =
                self.obstacle.clone().map_or_else(|| Region::of_nest(self.function, nest), Err);
            // Several nests together, or failing that the first by itself.
            let joined = alone
                .as_ref()
                .ok()
                .and_then(|alone| self.joined(alone, &done))
                .map(|region| self.attempt(region));
            let outcome = joined
                .filter(|outcome| {
                    let stands =
                        |refusal: &Refusal| matches!(refusal.kind, Kind::NoGain | Kind::Internal);
                    outcome.result.as_ref().err().is_none_or(stands)
                })
                .unwrap_or_else(|| match alone {
                    Ok(region) => self.attempt(region),
                    Err(refusal) => Outcome {
                        nests: vec![nest],
                        result: Err(refusal),
                        descriptions: Default::default(),
                    },
                });
            done.extend(outcome.nests.iter().copied());
            let try_inside =
                outcome.result.as_ref().is_err_and(|refusal| refusal.kind != Kind::NoGain);
            outcomes.push(outcome);
            if try_inside {
                self.siblings(&self.function.loops[nest].children, outcomes);
            }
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
        (region.nests.len() > 1).then_some(region)
    }

    fn attempt(&self, region: Region) -> Outcome {
        let mut descriptions = report::Descriptions::default();
        let result = contain(|| self.plan(&region, &mut descriptions));
        if let Err(refusal) = &result {
            log::info!("{}: {:?}: {}", self.function.name, region.nests, refusal.message);
        }
        Outcome { nests: region.nests, result, descriptions }
    }

    fn phase<T>(&self, name: &str, run: impl FnOnce() -> T) -> T {
        struct Scope<'a>(&'a dyn Host);
        impl Drop for Scope<'_> {
            fn drop(&mut self) {
                self.0.trace(None);
            }
        }
        self.host.trace(Some(name));
        let _scope = Scope(self.host);
        run()
    }

    fn plan(&self, region: &Region, descriptions: &mut report::Descriptions) -> Result<Plan> {
        let Self { function, host, target, options, .. } = *self;
        let context = isl::Context::new(options.budget);
        let mut model =
            self.phase("Orthant model", || model::build(function, host, target, region))?;
        if model.statements.is_empty() {
            return Err(Refusal::new(Kind::NoGain, "the nest has no effect"));
        }
        let original = options.self_check.then(|| model.clone());
        let notes =
            self.phase("Orthant storage", || storage::prepare(&mut model, options.expand))?;
        let dependences = self.phase("Orthant dependences", || deps::dependences(&model))?;
        let finish = |thorough| {
            let mut model = model.clone();
            self.finish(&mut model, &dependences, thorough)
                .map(|(schedule, code)| (model, schedule, code))
        };
        let finished = match finish(true) {
            // Tiles are what makes scheduling and code generation dear.
            Err(refusal) if matches!(refusal.kind, Kind::Budget | Kind::Limit) => {
                log::info!("trying without tiles: {}", refusal.message);
                context.allow(options.budget / 2 + 1);
                finish(false)
            }
            finished => finished,
        };
        // Descriptions and the self-check come last, so that asking for them changes no plan.
        let subject = report::Subject {
            model: finished.as_ref().map_or(&model, |(model, ..)| model),
            plan: finished.as_ref().ok().map(|(_, schedule, code)| (schedule, code)),
            host,
            options,
            context: &context,
        };
        *descriptions = subject.describe(self.prints);
        let self_check = original
            .filter(|_| finished.is_ok())
            .map(|original| {
                subject.aside(|| SelfCheck::new(&original, subject.model, host, target))
            })
            .transpose();
        let (model, schedule, code) = finished?;
        let unchecked = self_check.as_ref().err().map(|refusal| refusal.message.clone());
        let summary = Summary { unchecked, ..Summary::new(&model, &schedule, &code, &notes) };
        let (self_check, marked_locals) = (self_check.unwrap_or(None), model.marked_locals);
        Ok(Plan { region: region.clone(), code, summary, self_check, marked_locals })
    }

    fn finish(
        &self,
        model: &mut Model,
        dependences: &[deps::Dependence],
        thorough: bool,
    ) -> Result<(schedule::Schedule, Code)> {
        let Self { target, options, .. } = *self;
        let schedule = self.phase("Orthant schedule", || {
            schedule::choose(model, dependences, target, options, thorough)
        })?;
        self.phase("Orthant check", || deps::check(model, &schedule.tree, dependences))?;
        let foldings = storage::contract(model, &schedule.tree, &schedule.contiguous)?;
        let code = self.phase("Orthant lower", || {
            lower::lower(model, &schedule, &foldings, target, options)
        })?;
        Ok((schedule, code))
    }
}
