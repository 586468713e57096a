//! The cycles that statement instances take when their data is in the first-level cache.

use super::basis::Vector;
use super::profile::{Profile, Stride, Touch, work};
use super::tree::{Carry, Kernel};
use crate::model::{ArrayId, Model, Node, NodeId};
use crate::target::Target;
use std::collections::BTreeSet;

/// Cycles per load and per store, and instructions per cycle.
const LOAD: f64 = 0.5;
const STORE: f64 = 1.0;
const ISSUE_WIDTH: f64 = 4.0;
/// The cycles to enter and leave a loop; with vector code, its remainder too.
const LOOP_ENTRY: f64 = 8.0;
const VECTOR_LOOP_ENTRY: f64 = 25.0;
/// Each access to another row also takes a TLB entry and defeats the prefetcher.
const FAR_ACCESS: f64 = 1.0;
/// The accumulators are needed first and last, so a cache miss on one stalls the tile.
const SCATTERED_ACCUMULATOR: f64 = 8.0;
/// Each row that a tile walks along takes an address register and a prefetch stream.
const MOST_STREAMS: f64 = 8.0;
/// Straight-line code for one register tile stays below this many operations.
const LARGEST_TILE_CODE: f64 = 160.0;

/// The cycles of one access by `lanes` instances.
fn access_cycles(stride: Stride, writes: bool, lanes: f64) -> f64 {
    let each = if writes { STORE } else { LOAD };
    match stride {
        Stride::None | Stride::Unit => each,
        Stride::Short if lanes > 1.0 => (each + 0.5) * lanes.min(3.0),
        Stride::Short => each,
        Stride::Far => (each + FAR_ACCESS + if lanes > 1.0 { 0.3 } else { 0.0 }) * lanes,
    }
}

/// A statement in an innermost loop of `length` iterations that steps along `direction`.
pub struct Inner<'a> {
    pub direction: &'a [i128],
    pub length: f64,
    pub carry: Carry,
    /// Whether the host's vectorizer takes the loop, if its dependences allow.
    pub vectorizable: bool,
    pub written: &'a dyn Fn(ArrayId) -> bool,
}

pub fn plain(
    model: &Model,
    target: &Target,
    statement: usize,
    profile: &Profile,
    inner: &Inner,
) -> f64 {
    let varying = profile.varying(model, inner.direction);
    let with_lanes = |lanes: f64| {
        let arithmetic: f64 = varying.iter().map(|&node| work(model, node).cycles).sum();
        let moving = profile
            .touches
            .values()
            .map(|touch| (touch.stride(inner.direction), touch.writes))
            .filter(|(stride, _)| *stride != Stride::None);
        let memory: f64 = moving
            .map(|(stride, writes)| {
                access_cycles(stride, writes, lanes) + if writes { LOAD / 2.0 } else { 0.0 }
            })
            .sum();
        (arithmetic.max(memory) + 0.3 * arithmetic.min(memory) + 0.3) / lanes
    };
    let chain = if inner.carry == Carry::Nothing {
        0.0
    } else {
        profile.chain(model, statement, inner.written, inner.direction)
    };
    let scalar = with_lanes(1.0).max(chain) + LOOP_ENTRY / inner.length;
    match profile.element_bytes.map(|bytes| (target.vector_bytes / bytes) as f64) {
        Some(lanes)
            if inner.vectorizable
                && inner.carry < Carry::Chain
                && lanes > 1.0
                && inner.length >= lanes =>
        {
            scalar.min(with_lanes(lanes) + VECTOR_LOOP_ENTRY / inner.length)
        }
        _ => scalar,
    }
}

/// The steps of a statement's iterators along the loops of a register tile, with those loops' lengths.
/// A loop that the tile does not have is zero. `lanes` equals `run` where the tile walks along its lanes.
pub struct Axes {
    pub run: (Vector, f64),
    pub jam: (Vector, f64),
    pub lanes: (Vector, f64),
}

/// Which nodes of a statement vary along each loop of a register tile.
pub struct Variation {
    pub run: BTreeSet<NodeId>,
    pub jam: BTreeSet<NodeId>,
    pub lanes: BTreeSet<NodeId>,
}

impl Variation {
    pub fn new(model: &Model, profile: &Profile, axes: &Axes) -> Self {
        let along = |(direction, _): &(Vector, f64)| match direction.iter().any(|&step| step != 0) {
            true => profile.varying(model, direction),
            false => BTreeSet::new(),
        };
        Self { run: along(&axes.run), jam: along(&axes.jam), lanes: along(&axes.lanes) }
    }
}

/// The cycles per instance in a register tile; infinite if the tile does not fit the machine.
pub fn tiled(
    model: &Model,
    target: &Target,
    statement: usize,
    profile: &Profile,
    kernel: &Kernel,
    axes: &Axes,
    varies: &Variation,
) -> f64 {
    let (rows, lanes, vectors) =
        (kernel.rows as f64, kernel.lanes as f64, (kernel.width / kernel.lanes) as f64);
    let size = rows * kernel.width as f64;
    let copies =
        |jam: bool, wide: bool| (if jam { rows } else { 1.0 }) * if wide { vectors } else { 1.0 };
    let packs: Vec<_> = kernel.packs.iter().filter(|pack| pack.statement == statement).collect();

    // What is left to evaluate in the tile once the packed operands are plain loads.
    let effects = &model.statements[statement].effects;
    let mut needed: BTreeSet<_> = effects.iter().flat_map(|effect| model.roots(effect)).collect();
    for node in profile.nodes.iter().rev() {
        if needed.contains(node) && packs.iter().all(|pack| pack.node != *node) {
            needed.extend(model.nodes.operands(*node));
        }
    }
    let (mut arithmetic, mut memory, mut instructions, mut held, mut shared, mut packing) =
        (0.0, 0.0, 2.0, 0.0, 0.0, 0.0);
    for &node in &needed {
        let (jam, wide) = (varies.jam.contains(&node), varies.lanes.contains(&node));
        let count = copies(jam, wide);
        let is_packed = packs.iter().any(|pack| pack.node == node);
        let touch = if let Node::Read(cell) = model.nodes[node] {
            profile.touches.get(&cell)
        } else {
            None
        };
        if is_packed || touch.is_some_and(|touch| !touch.writes) {
            let across = if wide && !is_packed {
                touch.map_or(Stride::Unit, |touch| touch.stride(&axes.lanes.0))
            } else {
                Stride::None
            };
            let along = touch
                .filter(|_| !is_packed)
                .is_some_and(|touch| touch.stride(&axes.run.0) == Stride::Far);
            if varies.run.contains(&node) {
                memory += count
                    * (access_cycles(across, false, lanes)
                        + if along { FAR_ACCESS / vectors } else { 0.0 });
                instructions += count * if across > Stride::Unit { lanes } else { 1.0 };
                shared += if wide && !jam && rows > 1.0 { vectors } else { 0.0 };
            } else {
                held += count * 0.5;
            }
            let reuse = if wide { axes.jam.1 / rows } else { axes.lanes.1 / kernel.width as f64 };
            let is_gathered = wide && touch.is_none_or(|touch| touch.stride(&axes.lanes.0) > Stride::Unit);
            packing += if is_packed {
                count * if is_gathered { lanes } else { 1.0 } * 3.0 / reuse.max(1.0)
            } else {
                0.0
            };
        } else if touch.is_none() && work(model, node).cycles > 0.0 {
            arithmetic += count * work(model, node).cycles;
            instructions += count;
        }
    }
    let mut accumulators = 0.0;
    for touch in profile.touches.values().filter(|touch| touch.writes) {
        let across = touch.stride(&axes.lanes.0);
        let count = copies(touch.stride(&axes.jam.0) != Stride::None, across != Stride::None);
        let cycles =
            count * (access_cycles(across, true, lanes) + access_cycles(across, false, lanes));
        if touch.stride(&axes.run.0) == Stride::None
            && effects.iter().all(|effect| effect.when.is_none())
        {
            accumulators += count;
            let misses = if across == Stride::Far { count * lanes * SCATTERED_ACCUMULATOR } else { count };
            packing += (cycles + misses) / axes.run.1;
        } else {
            memory += cycles * if touch.stride(&axes.run.0) == Stride::Far { 2.0 } else { 1.0 };
            instructions += 2.0 * count;
        }
    }
    let spilled = (accumulators + held + shared + 2.0 - target.vector_registers as f64).max(0.0);
    let is_stream = |touch: &&Touch| {
        touch.stride(&axes.run.0) != Stride::None && touch.stride(&axes.jam.0) == Stride::Far
    };
    let streamed: BTreeSet<_> =
        profile.touches.values().filter(is_stream).map(|touch| touch.array).collect();
    let streams = rows
        * streamed.len().saturating_sub(packs.iter().filter(|pack| !pack.across_lanes).count())
            as f64;
    let too_short = rows > axes.jam.1 || kernel.width as f64 > axes.lanes.1;
    if instructions > LARGEST_TILE_CODE
        || too_short
        || accumulators + shared + 2.0 > target.vector_registers as f64
        || streams > MOST_STREAMS
    {
        return f64::INFINITY;
    }
    let latency = if axes.run.0 == axes.lanes.0 {
        0.0
    } else {
        profile.chain(model, statement, &|_| false, &axes.run.0)
    };
    let step =
        arithmetic.max(memory + spilled).max((instructions + spilled) / ISSUE_WIDTH).max(latency);
    let steps =
        if axes.run.0 == axes.lanes.0 { axes.run.1 / kernel.width as f64 } else { axes.run.1 };
    // Partial tiles run a vector at a time, and what is left of a vector a lane at a time.
    let alone = 1.5 + profile.nodes.iter().map(|&node| work(model, node).cycles).sum::<f64>();
    let by_vector = (rows - 1.0) / axes.jam.1 + (kernel.width as f64 - lanes) / axes.lanes.1;
    let partial = (by_vector * 1.5 / lanes + (lanes - 1.0) / axes.lanes.1) / 2.0;
    (step + 0.1 * (memory + arithmetic) + 0.3 * latency + packing + 2.0 * LOOP_ENTRY / steps) / size
        + partial * alone
}
