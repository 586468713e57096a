//! The cost model: the cycles of a loop tree, from arithmetic, cache traffic and allocation.

mod choice;
mod compute;
mod placed;
mod profile;
mod real;
mod sizes;
mod traffic;

pub use choice::{Choice, DENSITY_LEVELS, HIGHEST_RATE, RATE_WORK, Routine, trusted_gain};
pub use compute::{Axes, Variation};
pub use placed::Placed;
pub use profile::{Profile, Reference, Stride, is_speculatable, profiles, work_of};
pub use real::{Formula, Operator, Real, Term, record};
pub use sizes::{Extents, Scenario, Sizes, is_too_short, width};

use crate::int::Poly;
use crate::model::{ArrayId, Axis, Model, NodeId, Storage, Use};
use crate::plan::{Carry, Role, Tree, Vector, directions, folding, linear};
use crate::target::Target;
use compute::Inner;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A loop that no subscript follows belongs outermost.
const TIME_LOOP_WEIGHT: f64 = 1e3;
/// Stands for a cost that rules a plan out.
const PROHIBITIVE_FACTOR: f64 = 1e6;

/// Below this share of instances that pass a test on data, register tiles seldom get to run.
const DENSE_SHARE: f64 = 0.9;

pub struct Estimator<'a> {
    pub model: &'a Model,
    pub target: &'a Target,
    pub profiles: Vec<Profile>,
    /// The arrays whose size depends on the schedule, with their uses.
    pub foldable: BTreeMap<ArrayId, Vec<Use>>,
    /// The most memory that the new code may take.
    pub room: f64,
    /// A test on data, and the share of the instances that pass it. Others are taken to pass always.
    pub density: Option<(NodeId, Real)>,
}

impl<'a> Estimator<'a> {
    pub fn place<'t>(&'t self, tree: &'t Tree) -> Vec<Placed<'t>> {
        tree.paths()
            .into_iter()
            .map(|(statement, path)| Placed::new(statement, &self.profiles[statement], path))
            .map(|placed| placed.with_share(self.model, self.density))
            .collect()
    }

    pub fn new(model: &'a Model, target: &'a Target, profiles: Vec<Profile>, room: f64) -> Self {
        let folds = |&array: &ArrayId| match &model.arrays[array].storage {
            Storage::Buffer(buffer) => buffer.foldable,
            Storage::Memory(memory) => memory.dead,
            _ => false,
        };
        let foldable = model
            .array_ids()
            .filter(folds)
            .map(|array| (array, model.uses(array)))
            .filter(|(_, uses)| !uses.is_empty())
            .collect();
        Self { model, target, profiles, foldable, room, density: None }
    }

    /// The cycles of `tree`. The original program is `as_written`: its own arrays are not folded,
    /// and its form may defeat the vectorizer.
    pub fn cycles(&self, tree: &Tree, as_written: bool) -> Real {
        let placed = self.place(tree);
        let (mut sizes, mut total) = (BTreeMap::new(), Real::from(0.0));
        let is_used = |uses: &[Use]| {
            placed.iter().any(|each| uses.iter().any(|used| used.0 == each.statement))
        };
        for (&array, uses) in self.foldable.iter().filter(|(_, uses)| is_used(uses)) {
            let is_ours = matches!(self.model.arrays[array].storage, Storage::Buffer(_));
            let size = self.bytes(uses, (is_ours || !as_written).then_some(tree));
            let fresh = size * self.target.costs.fresh_byte_cycles;
            let room = if is_ours { self.room } else { f64::INFINITY };
            total += Real::from(room).if_less(size, || fresh * PROHIBITIVE_FACTOR, || fresh);
            sizes.insert(array, size);
        }
        total += placed
            .iter()
            .map(|each| each.profile.instances * self.arithmetic(each, &placed, as_written))
            .sum::<Real>();
        total
            + self.setup(&placed, as_written)
            + self.traffic(&Vec::from_iter(&placed), 0, &sizes).into_iter().sum::<Real>()
    }

    /// The cycles to get memory for panels and to touch it first.
    fn setup(&self, placed: &[Placed], as_written: bool) -> Real {
        let costs = &self.target.costs;
        let of_statement = |each: &Placed| {
            let (run, kernel) =
                each.kernel().filter(|(_, kernel)| !kernel.packs.is_empty() && !as_written)?;
            let (axes, bytes) = (each.axes(run), each.profile.element_bytes? as f64);
            let (depth, across) = (kernel.panel.0 as f64, kernel.panel.1 as f64);
            let cells =
                axes.run.whole.min(depth) * axes.lanes.whole.min(across * kernel.width as f64);
            Some(
                cells * bytes * costs.panel_byte_cycles
                    + costs.allocation_cycles
                    + across * costs.panel_header_cycles,
            )
        };
        placed.iter().filter_map(of_statement).sum()
    }

    /// The size of a foldable array, folded under `tree`.
    fn bytes(&self, uses: &[Use], tree: Option<&Tree>) -> Real {
        let folds = tree.map(|tree| folding(self.model, uses, tree).axes);
        let of_use = |(statement, access): &Use| {
            let profile = &self.profiles[*statement];
            let reference = &profile.references[&access.cell];
            let whole = |factors: &Vector| {
                let moves = factors.iter().zip(&profile.extents);
                moves.map(|(factor, &extent)| factor.abs() as f64 * extent).sum::<Real>().max(1.0)
            };
            let length = |(dim, (factors, _)): (usize, &(Vector, i128))| match folds
                .as_ref()
                .and_then(|folds| folds[dim].as_ref())
            {
                Some(Axis::Folded { size, .. }) => whole(factors).min(*size as f64),
                _ => whole(factors),
            };
            reference.subscripts.iter().enumerate().map(length).product::<Real>() * reference.bytes
        };
        uses.iter().map(of_use).max_by(|a, b| a.typical().total_cmp(&b.typical())).expect("a use")
    }

    /// The cycles of one instance.
    fn arithmetic(&self, placed: &Placed, all: &[Placed], as_written: bool) -> Real {
        let (statement, profile) = (placed.statement, placed.profile);
        if let Some((run, kernel)) = placed.kernel() {
            let axes = placed.axes(run);
            let cycles =
                self.tiled(statement, kernel, &axes, &Variation::new(self.model, profile, &axes));
            let mut cycles = cycles.unwrap_or(PROHIBITIVE_FACTOR.into());
            // Where another statement crosses the tile, as a pivot's column does, it runs step by step.
            if placed.path[run].body.statements().len() > kernel.main.len()
                && !kernel.packs.is_empty()
            {
                let crossing = (kernel.width + kernel.height) as f64 / 2.0;
                cycles += (crossing / axes.run.whole).min(1.0) * self.alone(statement);
            }
            // A tile waits for a step at which all its rows pass the test.
            let density = self.density.filter(|(test, _)| profile.test == Some(*test));
            let sparse = || cycles + self.target.costs.lone_instance_cycles;
            return density
                .map_or(cycles, |(_, share)| share.if_less(DENSE_SHARE, sparse, || cycles));
        }
        let moves = |&own: &usize| placed.directions[own].iter().any(|&step| step != 0);
        let Some(own) = (0..placed.path.len()).rev().find(moves) else { return 1.0.into() };
        let level = placed.path[own];
        let neighbours: Vec<_> = all
            .iter()
            .filter(|other| other.path.get(own).is_some_and(|theirs| Rc::ptr_eq(theirs, level)))
            .collect();
        let written = |array| {
            neighbours.iter().any(|other| {
                other
                    .profile
                    .references
                    .values()
                    .any(|reference| reference.writes && reference.array == array)
            })
        };
        // The host vectorizes sums in variables, however many a statement has.
        let only_sums = |other: &&Placed| {
            let mut written =
                other.profile.references.values().filter(|reference| reference.writes);
            other.profile.is_sums
                && written.all(|each| each.stride(&other.directions[own]) == Stride::None)
        };
        let (carry, is_inner) = match level.role {
            Role::Inner(Carry::Chain) if as_written && neighbours.iter().all(only_sums) => {
                (Carry::Reduction, true)
            }
            Role::Inner(carry) => (carry, true),
            _ => (Carry::Nothing, false),
        };
        let vectorizable = !(as_written && self.model.defeats_vectorizer);
        let vectorizable = vectorizable
            && is_inner
            && neighbours
                .iter()
                .all(|other| other.profile.element_bytes.is_some() && !other.profile.has_fallback);
        let earlier = neighbours.iter().take_while(|other| other.statement != statement);
        let alike: Vec<_> = earlier
            .filter(|other| {
                other.path.len() == placed.path.len()
                    && level.plane[&other.statement] == level.plane[&statement]
            })
            .collect();
        let is_at_hand =
            |node| alike.iter().any(|other| other.profile.nodes.binary_search(&node).is_ok());
        let inner = Inner {
            axis: placed.axis(own, own),
            carry,
            vectorizable,
            written: &written,
            control: f64::from(alike.is_empty()),
            is_at_hand: &is_at_hand,
        };
        let skipped =
            (1.0 - placed.share) * self.target.costs.skipped_loop_cycles / inner.axis.length;
        self.plain(statement, &inner) * placed.share + skipped
    }

    /// How badly the statements fare with `plane` innermost; heavier planes belong further out.
    pub fn weight(
        &self,
        group: &[usize],
        planes: &[&BTreeMap<usize, Poly>],
        position: usize,
    ) -> f64 {
        let of_statement = |&statement: &usize| {
            let profile = &self.profiles[statement];
            let depth = profile.extents.len();
            let all: Vec<_> =
                planes.iter().map(|plane| linear(&plane[&statement], depth)).collect();
            let own = &all[position];
            let Some(direction) = directions(&all, depth).map(|mut all| all.swap_remove(position))
            else {
                return 0.0;
            };
            let distance = |reference: &Reference| {
                let first = reference
                    .steps(&direction)
                    .position(|step| step != 0)
                    .filter(|_| !reference.free_layout);
                first.map_or(0.0, |dim| {
                    (reference.subscripts.len() - dim) as f64
                        * if reference.writes { 2.0 } else { 1.0 }
                })
            };
            let followed = |reference: &Reference| {
                reference.steps(own).any(|step| step != 0) && !reference.free_layout
            };
            let counts_time =
                own.iter().any(|&factor| factor != 0) && !profile.references.values().any(followed);
            profile.instances.typical()
                * if counts_time {
                    TIME_LOOP_WEIGHT
                } else {
                    profile.references.values().map(distance).sum()
                }
        };
        group.iter().map(of_statement).sum()
    }
}
