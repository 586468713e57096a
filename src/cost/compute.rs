//! The cycles that statement instances take when their data is in the first-level cache.

use super::Estimator;
use super::profile::{Profile, Reference, Stride, work};
use super::real::Real;
use crate::model::{ArrayId, CellId, Model, Node, NodeId};
use crate::plan::{Carry, Kernel, Vector};
use std::collections::BTreeSet;

/// Straight-line code for one register tile stays below this many operations.
const LARGEST_TILE_CODE: f64 = 160.0;
/// The instructions and the vector registers that a register tile needs beside its operands.
const TILE_OVERHEAD: f64 = 2.0;

const LONG_CHAIN_CYCLES: f64 = 12.0;

/// A loop as one statement sees it.
#[derive(Clone)]
pub struct Axis {
    /// The step of the iterators; zero for a loop that is not there.
    pub step: Vector,
    /// The iterations within one cache tile, and in all.
    pub length: Real,
    pub whole: Real,
}

impl Axis {
    pub fn moves(&self) -> bool {
        self.step.iter().any(|&step| step != 0)
    }
}

/// An innermost loop.
pub struct Inner<'a> {
    pub axis: Axis,
    pub carry: Carry,
    /// Whether the host's vectorizer takes the loop, if its dependences allow.
    pub vectorizable: bool,
    pub written: &'a dyn Fn(ArrayId) -> bool,
    /// 1 for the loop's first statement, which pays for its control, and else 0.
    pub control: f64,
    /// Whether an earlier statement of the same iteration has evaluated the node.
    pub is_at_hand: &'a dyn Fn(NodeId) -> bool,
}

/// The loops of a register tile. `lanes` equals `run` where the tile walks along its lanes.
pub struct Axes {
    pub run: Axis,
    pub jam: Axis,
    pub lanes: Axis,
}

/// Which nodes of a statement vary along each loop of a register tile.
pub struct Variation {
    pub run: BTreeSet<NodeId>,
    pub jam: BTreeSet<NodeId>,
    pub lanes: BTreeSet<NodeId>,
}

impl Variation {
    pub fn new(model: &Model, profile: &Profile, axes: &Axes) -> Self {
        let along = |axis: &Axis| {
            if axis.moves() { profile.varying(model, &axis.step) } else { BTreeSet::new() }
        };
        Self { run: along(&axes.run), jam: along(&axes.jam), lanes: along(&axes.lanes) }
    }
}

/// What one step of a register tile takes.
#[derive(Default)]
struct Demand {
    /// Cycles of the arithmetic units, and of the load and store units.
    arithmetic: f64,
    memory: f64,
    instructions: f64,
    /// Vector registers for values that stay for the run, that rows share, and that accumulate.
    held: f64,
    shared: f64,
    accumulators: f64,
    /// Cycles to pack one step of the operands along the lanes, and of those along the rows.
    packing: [f64; 2],
    /// Cycles to load and store the accumulators, once for each run.
    per_run: f64,
}

impl Estimator<'_> {
    /// The cycles of one access by `lanes` instances.
    fn access(&self, stride: Stride, writes: bool, lanes: f64) -> f64 {
        let costs = &self.target.costs;
        let each = if writes { costs.store_cycles } else { costs.load_cycles };
        match stride {
            Stride::Short if lanes > 1.0 => {
                (each + costs.shuffle_cycles) * lanes.min(costs.interleaved_accesses)
            }
            Stride::None | Stride::Unit | Stride::Short => each,
            Stride::Far => {
                (each
                    + costs.far_access_cycles
                    + if lanes > 1.0 { costs.lane_insert_cycles } else { 0.0 })
                    * lanes
            }
        }
    }

    fn work(&self, node: NodeId) -> f64 {
        work(self.model, &self.target.costs, node).cycles
    }

    /// The cycles of one instance that a register tile leaves to scalar code.
    pub fn alone(&self, statement: usize) -> f64 {
        self.target.costs.lone_instance_cycles
            + self.profiles[statement].nodes.iter().map(|&node| self.work(node)).sum::<f64>()
    }

    /// The cycles of one instance in a loop that is left to the host.
    pub(super) fn plain(&self, statement: usize, inner: &Inner) -> Real {
        let (profile, costs, Axis { step, length, .. }) =
            (&self.profiles[statement], &self.target.costs, &inner.axis);
        let (at_hand, needed): (Vec<_>, Vec<_>) = profile
            .varying(self.model, step)
            .into_iter()
            .partition(|&node| (inner.is_at_hand)(node));
        let arithmetic: f64 = needed.iter().map(|&node| self.work(node)).sum();
        let is_loaded =
            |cell: CellId| at_hand.iter().any(|&node| self.model.nodes[node] == Node::Read(cell));
        let with_lanes = |lanes: f64| {
            let of = |reference: &Reference| match reference.stride(step) {
                Stride::None => 0.0,
                stride => {
                    self.access(stride, reference.writes, lanes)
                        + if reference.writes { costs.load_cycles / 2.0 } else { 0.0 }
                }
            };
            let memory: f64 = profile
                .references
                .iter()
                .filter(|(cell, own)| own.writes || !is_loaded(**cell))
                .map(|(_, own)| of(own))
                .sum();
            (arithmetic.max(memory)
                + costs.loop_unhidden_share * arithmetic.min(memory)
                + inner.control * costs.iteration_cycles)
                / lanes
        };
        let chain = match inner.carry {
            Carry::Nothing => 0.0,
            _ => profile.chain(self.model, costs, statement, inner.written, step),
        };
        let branches = !profile.branch_free
            && profile.test.is_none_or(|test| at_hand.contains(&test) || needed.contains(&test));
        // A masked vector needs cells that lie side by side.
        let can_mask = !branches
            || profile.references.values().all(|own| {
                own.stride(step) == Stride::Unit
                    || (own.stride(step) == Stride::None && !own.writes)
            });
        let scalar = with_lanes(1.0).max(chain)
            + f64::from(branches) * inner.control * costs.branch_cycles
            + inner.control * costs.loop_entry_cycles / *length;
        match profile.element_bytes.map(|bytes| (self.target.vector_bytes / bytes) as f64) {
            Some(lanes)
                if inner.vectorizable && can_mask && inner.carry < Carry::Chain && lanes > 1.0 =>
            {
                let vector = || {
                    scalar.min(
                        with_lanes(lanes)
                            + inner.control * costs.vector_loop_entry_cycles / *length,
                    )
                };
                length.if_less(lanes, || scalar, vector)
            }
            _ => scalar,
        }
    }

    fn demand(&self, statement: usize, kernel: &Kernel, axes: &Axes, varies: &Variation) -> Demand {
        let (model, profile, costs) = (self.model, &self.profiles[statement], &self.target.costs);
        let (height, lanes, vectors) =
            (kernel.height as f64, kernel.lanes as f64, (kernel.width / kernel.lanes) as f64);
        let copies = |jam: bool, wide: bool| {
            (if jam { height } else { 1.0 }) * if wide { vectors } else { 1.0 }
        };
        let is_packed = |node: NodeId| {
            kernel.packs.iter().any(|pack| (pack.statement, pack.node) == (statement, node))
        };
        // What is left to evaluate in the tile once the packed operands are plain loads.
        let effects = &model.statements[statement].effects;
        let mut needed: BTreeSet<_> =
            effects.iter().flat_map(|effect| model.roots(effect)).collect();
        for &node in profile.nodes.iter().rev() {
            if needed.contains(&node) && !is_packed(node) {
                needed.extend(model.nodes.operands(node));
            }
        }
        let mut demand = Demand { instructions: TILE_OVERHEAD, ..Demand::default() };
        for &node in &needed {
            let (jam, wide) = (varies.jam.contains(&node), varies.lanes.contains(&node));
            let count = copies(jam, wide);
            let reference = if let Node::Read(cell) = model.nodes[node] {
                profile.references.get(&cell)
            } else {
                None
            };
            if is_packed(node) || reference.is_some_and(|own| !own.writes) {
                let direct = reference.filter(|_| !is_packed(node));
                let across = direct
                    .filter(|_| wide)
                    .map_or(Stride::None, |own| own.stride(&axes.lanes.step));
                let is_far = direct.is_some_and(|own| own.stride(&axes.run.step) == Stride::Far);
                if varies.run.contains(&node) {
                    let far = if is_far { costs.far_access_cycles / vectors } else { 0.0 };
                    demand.memory += count * (self.access(across, false, lanes) + far);
                    demand.instructions += count * if across > Stride::Unit { lanes } else { 1.0 };
                    demand.shared += if wide && !jam && height > 1.0 { vectors } else { 0.0 };
                } else {
                    demand.held += count / 2.0;
                }
                if is_packed(node) {
                    let is_gathered = wide
                        && reference.is_none_or(|own| own.stride(&axes.lanes.step) > Stride::Unit);
                    demand.packing[usize::from(!wide)] +=
                        count * costs.pack_cycles * if is_gathered { lanes } else { 1.0 };
                }
            } else if reference.is_none() && self.work(node) > 0.0 {
                demand.arithmetic += count * self.work(node);
                demand.instructions += count;
            }
        }
        for reference in profile.references.values().filter(|own| own.writes) {
            let (across, along) =
                (reference.stride(&axes.lanes.step), reference.stride(&axes.run.step));
            let count =
                copies(reference.stride(&axes.jam.step) != Stride::None, across != Stride::None);
            let cycles =
                count * (self.access(across, true, lanes) + self.access(across, false, lanes));
            if along == Stride::None
                && (kernel.is_gated || effects.iter().all(|effect| effect.when.is_none()))
            {
                demand.accumulators += count;
                demand.per_run += cycles
                    + count
                        * if across == Stride::Far {
                            lanes * costs.scattered_accumulator_cycles
                        } else {
                            1.0
                        };
            } else {
                demand.memory += cycles * if along == Stride::Far { 2.0 } else { 1.0 };
                demand.instructions += 2.0 * count;
            }
        }
        demand
    }

    /// The cycles of one instance in a register tile; `None` if the tile does not fit the machine.
    pub fn tiled(
        &self,
        statement: usize,
        kernel: &Kernel,
        axes: &Axes,
        varies: &Variation,
    ) -> Option<Real> {
        let (profile, costs) = (&self.profiles[statement], &self.target.costs);
        let (height, width, lanes) =
            (kernel.height as f64, kernel.width as f64, kernel.lanes as f64);
        let demand = self.demand(statement, kernel, axes, varies);
        let registers = demand.accumulators + demand.shared + TILE_OVERHEAD
            - self.target.vector_registers as f64;
        let is_stream = |own: &&Reference| {
            own.stride(&axes.run.step) != Stride::None && own.stride(&axes.jam.step) == Stride::Far
        };
        let streamed: BTreeSet<_> =
            profile.references.values().filter(is_stream).map(|own| own.array).collect();
        let packed = kernel
            .packs
            .iter()
            .filter(|pack| pack.statement == statement && !pack.across_lanes)
            .count();
        let streams = height * streamed.len().saturating_sub(packed) as f64;

        let (walks_lanes, spilled) =
            (axes.run.step == axes.lanes.step, (registers + demand.held).max(0.0));
        let latency = if walks_lanes {
            0.0
        } else {
            profile.chain(self.model, costs, statement, &|_| false, &axes.run.step)
        };
        // A long recurrence through an array waits for its chain, not for the prefetchers.
        let waits = kernel.lanes == 1 && demand.accumulators == 0.0 && latency >= LONG_CHAIN_CYCLES;
        let most_streams = costs.tile_streams * if waits { 2.0 } else { 1.0 };
        if demand.instructions > LARGEST_TILE_CODE || registers > 0.0 || streams > most_streams {
            return None;
        }
        let step = demand
            .arithmetic
            .max(demand.memory + spilled)
            .max((demand.instructions + spilled) / costs.issue_width)
            .max(latency)
            + costs.tile_unhidden_share * (demand.memory + demand.arithmetic)
            + costs.latency_unhidden_share * latency;
        let steps = if walks_lanes { axes.run.length / width } else { axes.run.length };
        let packing = demand.packing[0] / (axes.jam.length / height).max(1.0)
            + demand.packing[1] / (axes.lanes.length / width).max(1.0);
        let entry = if kernel.packs.is_empty() {
            costs.tile_entry_cycles
        } else {
            costs.packed_tile_entry_cycles
        };
        let full =
            (step + packing + demand.per_run / axes.run.length + entry / steps) / (height * width);

        // Partial tiles run a vector at a time, and what is left of a vector a lane at a time.
        let alone = self.alone(statement);
        let by_vector = (height - 1.0) / axes.jam.length + (width - lanes) / axes.lanes.length;
        let mut partial = alone
            * (by_vector * costs.lone_vector_factor / lanes + (lanes - 1.0) / axes.lanes.length)
            / 2.0;
        if kernel.lanes > 1 && kernel.packs.iter().all(|pack| pack.statement != statement) {
            partial += ((height - 1.0) / axes.jam.length / 2.0 + width / axes.lanes.length)
                * 2.0
                * costs.loop_entry_cycles
                / width;
        }
        if !kernel.packs.is_empty() {
            // A tile over an edge runs whole, and packs a lane at a time if it is the first.
            let (tall, wide) = (height / axes.jam.whole, width / axes.lanes.whole);
            let gathering = tall.max(wide).if_less(
                1.001,
                || 0.0.into(),
                || (demand.packing[0] * lanes / (height * width)).into(),
            );
            let waste = tall.max(1.0) * wide.max(1.0);
            partial += full * (waste - 1.0)
                + gathering * waste / (axes.jam.length / height).max(1.0)
                + (tall + wide).min(1.0) * waste * costs.edge_cell_cycles / axes.run.length;
        }
        let is_too_short =
            height > axes.jam.length.typical() || width > axes.lanes.length.typical();
        (!is_too_short).then_some(full + partial)
    }
}
