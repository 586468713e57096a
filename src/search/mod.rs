//! The search for plans.

mod fusion;
mod graph;
mod innermost;
mod interior;
mod levels;
mod packs;
mod resize;
mod threads;

use crate::cost::{self, Estimator, Placed};
use crate::deps::{Dependence, dependences};
use crate::model::Model;
use crate::options::Options;
use crate::plan::{Interiors, Plan, Role, Tree, inside, outline};
use crate::refusal::{Cause, Result};
use crate::storage;
use crate::target::Target;
use levels::{Fusion, Prefix, Search};

/// The estimates are rough: the original stays unless the best candidate is this much faster.
const LEAST_GAIN: f64 = 1.2;

/// A model without the false dependences that can be removed, and with those that are left.
pub struct Problem {
    pub program: Model,
    /// Why an array was not expanded.
    pub notes: Vec<String>,
    dependences: Vec<Dependence>,
}

/// The bytes that buffers may take.
fn room(target: &Target, options: &Options) -> i128 {
    if target.hosted {
        i128::from(options.max_bytes).max(target.stack_bytes())
    } else {
        target.stack_bytes()
    }
}

impl Problem {
    pub fn new(model: &Model, options: &Options) -> Result<Self> {
        let (program, notes) = storage::rewrite(model, options.expand)?;
        Ok(Self { dependences: dependences(&program)?, program, notes })
    }

    /// The plans that are expected to beat the original, the best first. Unless `thorough`, they have
    /// no tiles.
    pub fn plans(&self, target: &Target, options: &Options, thorough: bool) -> Result<Vec<Plan>> {
        let mut whole = self.program.clone();
        let interiors = if thorough { interior::interiors(&mut whole)? } else { Interiors::new() };
        let (model, room) = (&inside(&whole, &interiors), room(target, options) as f64);
        let extents = cost::guess(model)?;
        let costs = Estimator::new(model, target, cost::profiles(model, &extents), room);
        let mut search = Search::new(
            &costs,
            graph::Graph::new(model, &self.dependences),
            thorough,
            options.parallel,
        );
        let (all, top) = (Vec::from_iter(0..model.statements.len()), Prefix::default());
        let written = search.as_written(&all, &top, 0)?;
        // Tests for the border keep the host from writing useful vector code.
        let mut profiles = cost::profiles(&whole, &extents);
        interiors.keys().for_each(|&statement| profiles[statement].element_bytes = None);
        let before =
            Estimator::new(&whole, target, profiles, room).cycles(&written, true).typical();
        let mut tree = search.plan(&all, &top, &[], Fusion::Shared)?;
        let cycles = |tree: &Tree| costs.cycles(tree, false).typical();
        if cycles(&written) <= cycles(&tree) {
            tree = written;
        }
        let mut gain = before / cycles(&tree).max(1.0);
        log::debug!("{gain:.2} times as fast as {before:.3e} cycles: {}", outline(model, &tree));
        if let Some(size) = options.tile {
            tree = resize::resized(&tree, size.into());
        }
        let instances = |statement: usize| costs.profiles[statement].instances.typical();
        let mut placed = costs.place(&tree);
        placed.sort_by(|a, b| instances(a.statement).total_cmp(&instances(b.statement)));
        let (contiguous, busiest) =
            (contiguous(&costs, &placed), placed.last().expect("a statement").statement);
        if options.parallel && target.hosted {
            tree = threads::Threader { costs: &costs, force: options.force }.thread(
                &tree,
                &self.dependences,
                1.0,
            )?;
            if tree.paths().iter().any(|(own, path)| {
                *own == busiest && path.iter().any(|level| matches!(level.role, Role::Threads))
            }) {
                gain *= target.costs.threaded_speed_factor;
            }
        }
        if gain < LEAST_GAIN && !options.force {
            return Err(Cause::GoodOrder.into());
        }
        let saved_cycles = before * (1.0 - 1.0 / gain) / instances(busiest);
        let (program, reuse) = storage::contract(&whole, &tree, &contiguous)?;
        Ok(vec![Plan { program, tree, interiors, reuse, busiest, gain, saved_cycles }])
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
