//! The search for plans.

mod choice;
mod fusion;
mod graph;
mod innermost;
mod interior;
mod levels;
mod obstacles;
mod packs;
mod resize;
mod threads;

pub use obstacles::Obstacle;

use crate::cost::{self, Estimator, Extents, Placed, Real, Scenario, Sizes};
use crate::deps::Dependence;
use crate::model::{Model, NodeId};
use crate::options::Options;
use crate::plan::{Interiors, Plan, Tree, inside, outline};
use crate::refusal::{Cause, Result};
use crate::storage;
use crate::target::Target;
use graph::Graph;
use levels::{Fusion, Prefix, Search};

/// The estimates are rough: the original stays unless the best candidate is this much faster.
const LEAST_GAIN: f64 = 1.2;
/// What a further version has to gain over the others, for cached sizes and for a short one.
const CACHED_GAIN: f64 = 1.3;
const SHORT_GAIN: f64 = 2.4;
/// The most variables that are tried at 1.
const MOST_SHORT: usize = 3;

/// The search for one program, which keeps what it learns from one plan to the next.
pub struct Planner<'a> {
    target: &'a Target,
    options: &'a Options,
    dependences: &'a [Dependence],
    /// Without it, plans have no tiles.
    thorough: bool,
    whole: Model,
    interiors: Interiors,
    /// The program as it is in its interiors.
    inner: Model,
    graph: Graph,
    sizes: Sizes,
    written: Tree,
}

/// A plan with the sizes that it was made for.
pub type Candidate = (Plan, Scenario);

impl<'a> Planner<'a> {
    pub fn new(
        program: &Model,
        dependences: &'a [Dependence],
        target: &'a Target,
        options: &'a Options,
        thorough: bool,
    ) -> Result<Self> {
        let mut whole = program.clone();
        let interiors = if thorough { interior::interiors(&mut whole)? } else { Interiors::new() };
        let inner = inside(&whole, &interiors);
        let (mut graph, sizes) = (Graph::new(&inner, dependences)?, Sizes::new(&inner)?);
        let costs = Estimator::new(&inner, target, Vec::new(), 0.0);
        let all = Vec::from_iter(0..inner.statements.len());
        let written =
            Search::new(&costs, &mut graph, false).as_written(&all, &Prefix::default(), 0)?;
        Ok(Self {
            target,
            options,
            dependences,
            thorough,
            whole,
            interiors,
            inner,
            graph,
            sizes,
            written,
        })
    }

    /// The bytes that buffers may take. Only the plan for large sizes has the heap.
    fn room(&self, scenario: Scenario) -> f64 {
        let has_heap = self.target.hosted && scenario == Scenario::Large;
        self.target.stack_bytes().max(if has_heap { self.options.max_bytes.into() } else { 0 })
            as f64
    }

    /// The cycles of a tree, or without one those of the original loops.
    fn cycles(
        &self,
        target: &Target,
        tree: Option<&Tree>,
        extents: &Extents,
        density: Option<(NodeId, Real)>,
    ) -> Real {
        let model = if tree.is_some() { &self.inner } else { &self.whole };
        let target = &if tree.is_some() { target.clone() } else { target.for_the_original() };
        let mut profiles = cost::profiles(model, extents);
        // Tests for the border keep the host from writing useful vector code.
        for &statement in self.interiors.keys().filter(|_| tree.is_none()) {
            profiles[statement].element_bytes = None;
        }
        let costs = Estimator {
            density,
            ..Estimator::new(model, target, profiles, self.room(Scenario::Large))
        };
        costs.cycles(tree.unwrap_or(&self.written), tree.is_none()).max(1.0)
    }

    fn search(&mut self, scenario: Scenario) -> Result<Tree> {
        let profiles = cost::profiles(&self.inner, &self.sizes.extents(scenario));
        let costs = Estimator::new(&self.inner, self.target, profiles, self.room(scenario));

        let all = Vec::from_iter(0..self.inner.statements.len());
        let tree = Search::new(&costs, &mut self.graph, self.thorough).plan(
            &all,
            &Prefix::default(),
            &[],
            Fusion::Shared,
        )?;
        let cycles = |tree: &Tree| costs.cycles(tree, false).typical();
        Ok(if cycles(&self.written) <= cycles(&tree) { self.written.clone() } else { tree })
    }

    /// How many times as fast as the original and each of `others` the tree is.
    fn gain(&self, tree: &Tree, scenario: Scenario, others: &[Candidate]) -> f64 {
        let extents = self.sizes.extents(scenario);
        let cycles = |tree: Option<&Tree>| self.cycles(self.target, tree, &extents, None).typical();
        let before =
            others.iter().map(|(plan, _)| cycles(Some(&plan.tree))).fold(cycles(None), f64::min);
        let gain = before / cycles(Some(tree));
        log::debug!(
            "{gain:.2} times as fast as {before:.3e} cycles, {scenario:?}: {}",
            outline(&self.inner, tree)
        );
        gain
    }

    /// The plan for large sizes.
    pub fn first(&mut self) -> Result<Candidate> {
        let tree = self.search(Scenario::Large)?;
        let gain = self.gain(&tree, Scenario::Large, &[]);
        let plan = self.finish(tree, Scenario::Large, gain)?;
        if plan.gain < LEAST_GAIN && !self.options.force {
            return Err(Cause::GoodOrder.into());
        }
        Ok((plan, Scenario::Large))
    }

    /// A plan for data that stays in the caches, if `others` leave something to gain there.
    pub fn for_cached_sizes(&mut self, others: &[Candidate]) -> Result<Option<Candidate>> {
        let scenarios = (!self.sizes.variables.is_empty()).then_some(Scenario::Cached);
        self.best_of(scenarios.into_iter().collect(), CACHED_GAIN, others)
    }

    /// The same for a call in which one loop of a deep nest has a single iteration.
    pub fn for_a_short_size(&mut self, others: &[Candidate]) -> Result<Option<Candidate>> {
        let variables: Vec<_> = self.sizes.variables_of(others[0].0.busiest).collect();
        let is_alone = |own: &&usize| {
            variables.len() > 2 && variables.iter().filter(|other| other == own).count() == 1
        };
        let scenarios =
            variables.iter().filter(is_alone).take(MOST_SHORT).map(|&own| Scenario::Short(own));
        self.best_of(scenarios.collect(), SHORT_GAIN, others)
    }

    fn best_of(
        &mut self,
        scenarios: Vec<Scenario>,
        least: f64,
        others: &[Candidate],
    ) -> Result<Option<Candidate>> {
        for scenario in scenarios {
            let tree = self.search(scenario)?;
            if self.gain(&tree, scenario, others) >= least {
                let gain = self.gain(&tree, scenario, &[]);
                return Ok(Some((self.finish(tree, scenario, gain)?, scenario)));
            }
        }
        Ok(None)
    }

    /// Adds threads and storage to the tree.
    fn finish(&self, mut tree: Tree, scenario: Scenario, mut gain: f64) -> Result<Plan> {
        let Self { target, options, .. } = *self;
        let profiles = cost::profiles(&self.inner, &self.sizes.extents(scenario));
        let costs = Estimator::new(&self.inner, target, profiles, self.room(scenario));
        if let Some(size) = options.tile {
            tree = resize::resized(&tree, size.into());
        }
        let instances = |statement: usize| costs.profiles[statement].instances.typical();
        let mut placed = costs.place(&tree);
        placed.sort_by(|a, b| instances(a.statement).total_cmp(&instances(b.statement)));
        let (contiguous, busiest) =
            (contiguous(&costs, &placed), placed.last().expect("a statement").statement);
        if options.parallel && target.hosted && scenario == Scenario::Large {
            tree = threads::Threader { costs: &costs, force: options.force }.thread(
                &tree,
                self.dependences,
                1.0,
            )?;
            if tree.is_threaded(busiest) {
                gain *= target.costs.threaded_speed_factor;
            }
        }
        let purpose = match scenario {
            Scenario::Large => "large sizes".into(),
            Scenario::Cached => "cached sizes".into(),
            Scenario::Short(index) => {
                let length = self.sizes.variables[index].without_constant();
                format!("a short '{}'", length.text(&|atom| self.whole.name(atom)))
            }
        };
        let (program, reuse) = storage::contract(&self.whole, &tree, &contiguous)?;
        Ok(Plan { program, tree, interiors: self.interiors.clone(), reuse, busiest, gain, purpose })
    }
}

/// Per array, the subscript that the last of the statements to use it runs along.
fn contiguous(costs: &Estimator, placed: &[Placed]) -> Vec<Option<usize>> {
    let mut contiguous = vec![None; costs.model.arrays.len()];
    for each in placed {
        let references =
            || costs.profiles[each.statement].references.values().filter(|own| own.free_layout);
        for (direction, reference) in each
            .directions
            .iter()
            .flat_map(|own| references().map(move |reference| (own, reference)))
        {
            if let Some(dim) = reference.steps(direction).position(|step| step != 0) {
                contiguous[reference.array.index()] = Some(dim);
            }
        }
    }
    contiguous
}
