//! The choice of a schedule.

mod basis;
mod compute;
mod cost;
mod fusion;
mod graph;
mod innermost;
mod interior;
mod packs;
mod profile;
mod search;
mod threads;
mod tree;

pub use basis::{directions, linear};
pub use interior::{Interiors, inside};
pub use profile::is_speculatable;
pub use threads::LEAST_WORK;
pub use tree::{Carry, Kernel, Loop, Pack, Role, Row, Tree};

use crate::deps::Dependence;

use crate::model::Model;
use crate::options::Options;
use crate::refusal::{Kind, Refusal, Result};
use crate::target::Target;
use cost::Estimator;
use search::{Fusion, Prefix, Search};
use std::rc::Rc;

/// The estimates are rough: the original stays unless the best candidate is this much faster.
const LEAST_GAIN: f64 = 1.2;

pub struct Schedule {
    pub tree: Tree,
    pub interiors: Interiors,
    /// Per array, the subscript that the busiest statement runs along.
    pub contiguous: Vec<Option<usize>>,
    /// The statement with the most instances.
    pub busiest: usize,
    /// The estimated speed-up on large inputs.
    pub gain: f64,
    /// The estimated saving for each instance of the busiest statement.
    pub saved_cycles: f64,
}

/// The bytes that buffers may take.
pub fn room(target: &Target, options: &Options) -> i128 {
    if target.hosted {
        i128::from(options.max_bytes).max(target.stack_bytes())
    } else {
        target.stack_bytes()
    }
}

/// The best schedule that the cost model knows. Unless `thorough`, it has no tiles.
pub fn choose(
    whole: &mut Model,
    dependences: &[Dependence],
    target: &Target,
    options: &Options,
    thorough: bool,
) -> Result<Schedule> {
    let interiors = if thorough { interior::interiors(whole)? } else { Interiors::new() };
    let (model, room) = (&inside(whole, &interiors), room(target, options) as f64);
    let costs = Estimator::new(model, target, profile::profiles(model)?, room);
    let mut search =
        Search::new(&costs, graph::Graph::new(model, dependences), thorough, options.parallel);
    let (all, top) = (Vec::from_iter(0..model.statements.len()), Prefix::default());
    let written = search.as_written(&all, &top, 0)?;
    let before = if interiors.is_empty() {
        costs.cycles(&written, true)
    } else {
        // Tests for the border keep the host from writing useful vector code.
        let mut profiles = profile::profiles(whole)?;
        interiors.keys().for_each(|&statement| profiles[statement].element_bytes = None);
        Estimator::new(whole, target, profiles, room).cycles(&written, true)
    };
    let mut tree = search.plan(&all, &top, &[], Fusion::Shared)?;
    if costs.cycles(&written, false) <= costs.cycles(&tree, false) {
        tree = written;
    }
    let mut gain = before / costs.cycles(&tree, false).max(1.0);
    log::debug!("{gain:.2} times as fast as {before:.3e} cycles: {}", outline(model, &tree));
    if let Some(size) = options.tile {
        tree = resized(&tree, size.into());
    }
    let placed = costs.place(&tree);
    let instances = |statement: usize| costs.profiles[statement].instances;
    let mut contiguous = vec![None; model.arrays.len()];
    let mut by_size: Vec<_> = placed.iter().collect();
    by_size.sort_by(|a, b| instances(a.statement).total_cmp(&instances(b.statement)));
    for each in &by_size {
        for (direction, touch) in each.directions.iter().flat_map(|own| {
            costs.profiles[each.statement].touches.values().map(move |touch| (own, touch))
        }) {
            if let Some(dim) =
                touch.steps(direction).position(|step| step != 0).filter(|_| touch.free_layout)
            {
                contiguous[touch.array.index()] = Some(dim);
            }
        }
    }
    let busiest = by_size.last().expect("a model has statements").statement;
    if options.parallel && target.hosted {
        tree = threads::Threader { costs: &costs, force: options.force }.thread(
            &tree,
            dependences,
            1.0,
        )?;
        if tree.paths().iter().any(|(own, path)| {
            *own == busiest && path.iter().any(|level| matches!(level.role, Role::Threads))
        }) {
            gain *= 2.0;
        }
    }
    if gain < LEAST_GAIN && !options.force {
        return Err(Refusal::new(
            Kind::NoGain,
            "the loops are in a good order already; no other is expected to be faster",
        ));
    }
    let saved_cycles = before * (1.0 - 1.0 / gain) / costs.profiles[busiest].instances;
    Ok(Schedule { tree, interiors, contiguous, busiest, gain, saved_cycles })
}

/// `tree` with every cache tile of one size. Tiles of the same band keep any size legal.
fn resized(tree: &Tree, size: i128) -> Tree {
    match tree {
        Tree::Leaf(_) => tree.clone(),
        Tree::Sequence(children) => {
            Tree::Sequence(children.iter().map(|child| resized(child, size)).collect())
        }
        Tree::Loop(level) => {
            let paths = level.body.paths();
            let inner = || paths.iter().flat_map(|(_, path)| path);
            let register_side = |kernel: &Kernel, role: &Role| {
                if matches!(role, Role::Jam) { kernel.rows } else { kernel.width }
            };
            let kernel = inner().find_map(|own| {
                if let Role::Run(kernel) = &own.role { Some(kernel) } else { None }
            });
            let side = inner()
                .find(|own| own.row == level.row && matches!(own.role, Role::Jam | Role::Lanes));
            let unit =
                kernel.zip(side).map_or(1, |(kernel, side)| register_side(kernel, &side.role));
            let is_register_tile =
                level.tile == unit && !inner().any(|own| own.row == level.row && own.tile > 1);
            let (tile, role) = match &level.role {
                Role::Run(kernel) => (
                    level.tile,
                    Role::Run(Rc::new(Kernel {
                        panel: (size, (size + kernel.width - 1) / kernel.width),
                        ..(**kernel).clone()
                    })),
                ),
                role if level.tile == 1 || is_register_tile => (level.tile, role.clone()),
                role => ((size + unit - 1) / unit * unit, role.clone()),
            };
            Tree::nest(&level.row, tile, role, resized(&level.body, size))
        }
    }
}

/// The tree on one line.
pub fn outline(model: &Model, tree: &Tree) -> String {
    match tree {
        Tree::Leaf(statement) => format!("S{statement}"),
        Tree::Sequence(children) => format!(
            "{{ {} }}",
            children.iter().map(|child| outline(model, child)).collect::<Vec<_>>().join("; ")
        ),
        Tree::Loop(level) => {
            let mut rows: Vec<_> = level
                .body
                .statements()
                .iter()
                .map(|each| level.row[each].text(&|atom| model.name(atom)))
                .collect();
            rows.dedup();
            let tile = if level.tile > 1 { format!("/{}", level.tile) } else { String::new() };
            let role = match &level.role {
                Role::Outer | Role::Inner(Carry::Chain) => "",
                Role::Threads => "threads",
                Role::Inner(_) => "vector",
                Role::Run(kernel) if kernel.packs.is_empty() => "run",
                Role::Run(_) => "packed",
                Role::Jam => "jam",
                Role::Lanes => "lanes",
            };
            format!("{role}[{}]{tile} {}", rows.join(" | "), outline(model, &level.body))
        }
    }
}
