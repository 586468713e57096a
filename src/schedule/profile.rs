//! What the cost model knows about each statement: its likely size, its accesses and its work.

use super::basis::{Vector, linear};
use crate::int::{Atom, Poly};
use crate::ir::{IntOp, Kind, Op, Type};
use crate::isl::{Map, Set};
use crate::model::{ArrayId, Cell, CellId, Model, Node, NodeId, Storage};
use crate::refusal::Result;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

/// The length assumed for a loop with a run-time bound, by the rank of the nest's arrays. It only
/// has to put the data well outside the inner caches; small inputs take the original loops.
const TYPICAL_LENGTHS: [f64; 5] = [100_000.0, 100_000.0, 2000.0, 200.0, 64.0];
/// A loop that slides a window over another, as in a convolution, is short.
const WINDOW_LENGTH: f64 = 7.0;
/// A loop that no subscript follows counts time steps or repetitions.
const REPETITIONS: f64 = 64.0;

/// How a cell moves when the iterators take one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stride {
    None,
    Unit,
    /// Within a cache line.
    Short,
    Far,
}

pub struct Touch {
    pub array: ArrayId,
    pub bytes: f64,
    pub writes: bool,
    /// Per subscript, the factors of the iterators and the constant.
    pub subscripts: Vec<(Vector, i128)>,
    /// The subscripts are not linear, so the factors are only a guide.
    pub irregular: bool,
    /// Any subscript can be made the contiguous one.
    pub free_layout: bool,
}

/// The cost of one operation: the cycles that it occupies the arithmetic units and takes to finish.
#[derive(Clone, Copy)]
pub struct Work {
    pub cycles: f64,
    pub latency: f64,
}

pub struct Profile {
    pub extents: Vec<f64>,
    /// Which extents are known at compile time.
    pub constant: Vec<bool>,
    pub instances: f64,
    pub touches: BTreeMap<CellId, Touch>,
    /// The nodes that the statement evaluates, operands first.
    pub nodes: Vec<NodeId>,
    /// The bytes of the widest element, if the host's vectorizer can handle the statement.
    pub element_bytes: Option<i128>,
    /// Whether it can be written without branches.
    pub branch_free: bool,
}

/// The number of values that the last dimension takes at most, for fixed outer ones and parameters.
pub fn width(set: &Set, dim: usize) -> Result<Option<i128>> {
    let line = set.outer(dim + 1)?.remove_divs();
    let spans =
        Map::from_domain_and_range(&line, &line).agreeing(dim).deltas().project_out_all_params();
    Ok(spans.dim_max_val(dim).integer()?.map(|span| span + 1))
}

fn approximate(subscript: &Poly, depth: usize) -> Vector {
    let mut factors = linear(subscript, depth);
    for (dim, factor) in factors.iter_mut().enumerate().filter(|(_, factor)| **factor == 0) {
        *factor = subscript.has(&Atom::Iter(dim)).into();
    }
    factors
}

impl Touch {
    fn new(model: &Model, cell: &Cell, depth: usize) -> Self {
        let array = &model.arrays[cell.array];
        let is_linear = |subscript: &Poly| {
            !subscript.mentions(&|atom| atom.varies() && !matches!(atom, Atom::Iter(_)))
        };
        // The subscript that picks one of two swapped buffers does not move the access.
        let picks = usize::from(
            matches!(&array.storage, Storage::Memory(memory) if memory.bases.len() > 1),
        );
        // A run-time stride in bytes around single elements is most often the element size.
        let spaced = matches!(&array.storage, Storage::Memory(memory) if matches!(&memory.strides[..], [.., stride, _] if stride.as_atom().is_some()))
            && array.element_bytes > 1
            && cell.subscripts.last().is_some_and(|last| !last.varies());
        let subscripts =
            cell.subscripts[..cell.subscripts.len() - usize::from(spaced)].iter().skip(picks);
        Self {
            array: cell.array,
            bytes: array.element_bytes as f64,
            writes: false,
            subscripts: subscripts
                .clone()
                .map(|each| (approximate(each, depth), each.constant()))
                .collect(),
            irregular: spaced || cell.pointer.is_some() || !subscripts.clone().all(is_linear),
            free_layout: matches!(&array.storage, Storage::Buffer(buffer) if buffer.foldable),
        }
    }

    pub fn steps(&self, direction: &[i128]) -> impl Iterator<Item = i128> {
        self.subscripts
            .iter()
            .map(move |(factors, _)| factors.iter().zip(direction).map(|(a, b)| a * b).sum())
    }

    pub fn stride(&self, direction: &[i128]) -> Stride {
        let mut moving = self.steps(direction).enumerate().filter(|(_, step)| *step != 0);
        match (moving.next(), moving.next()) {
            (None, _) if self.irregular && self.subscripts.is_empty() => Stride::Short,
            (None, _) => Stride::None,
            (Some((dim, step)), None) if self.free_layout || dim + 1 == self.subscripts.len() => {
                match step.abs() {
                    1 if !self.irregular => Stride::Unit,
                    step if step as f64 * self.bytes <= 32.0 => Stride::Short,
                    _ => Stride::Far,
                }
            }
            _ => Stride::Far,
        }
    }
}

pub fn work(model: &Model, node: NodeId) -> Work {
    let (cycles, latency) = match model.nodes.op(model.function, node) {
        Some(Op::FloatAdd { .. } | Op::FloatSub { .. }) => (0.35, 3.0),
        Some(Op::FloatMulAdd { .. } | Op::FloatArithmetic) => (0.5, 4.0),
        Some(Op::FloatDivide) => (4.5, 14.0),
        Some(Op::Int(IntOp::Divide { .. } | IntOp::Remainder { .. })) => (4.0, 12.0),
        Some(Op::Call { .. }) => (30.0, 40.0),
        Some(Op::Int(IntOp::Mul)) => (0.5, 3.0),
        Some(Op::Negate) => (0.0, 0.0),
        Some(_) => (0.3, 1.0),
        None if matches!(model.nodes[node], Node::Gate(..) | Node::Test(_) | Node::Index(..)) => {
            (0.4, 1.0)
        }
        None => (0.0, 0.0),
    };
    Work { cycles, latency }
}

/// Whether the node has a vector form, and whether it may be evaluated where the original does not.
fn traits(model: &Model, node: NodeId) -> (bool, bool) {
    let fits = |ty: Type| ty == Type::BOOL || ty.packs_into_vectors();
    match model.nodes[node] {
        Node::Copy(value, _) => match model.function.values[value].kind {
            Kind::Pure { widens, speculatable, .. } => {
                (widens && fits(model.type_of(node)), speculatable)
            }
            _ => (false, false),
        },
        Node::Root(..) => (fits(model.type_of(node)), false),
        Node::Read(cell) => {
            let is_local = matches!(model.arrays[model.nodes[cell].array].storage, Storage::Local);
            (
                model.nodes[cell].pointer.is_none()
                    && (model.nodes[cell].ty.packs_into_vectors()
                        || is_local && fits(model.nodes[cell].ty)),
                is_local,
            )
        }
        _ => (fits(model.type_of(node)), true),
    }
}

pub fn is_speculatable(model: &Model, node: NodeId) -> bool {
    traits(model, node).1
}

/// Whether the effects give the same results with every gate a select and every `when` a mask.
fn is_branch_free(model: &Model, statement: usize) -> bool {
    let mut certain = BTreeSet::new();
    model.statements[statement].effects.iter().all(|effect| {
        let mut pending = vec![effect.when.unwrap_or(effect.value)];
        while let Some(node) = pending.pop() {
            if certain.insert(node) {
                let count =
                    if matches!(model.nodes[node], Node::Gate(..)) { 1 } else { usize::MAX };
                pending.extend(model.nodes.operands(node).into_iter().take(count));
            }
        }
        let harmless = |node: NodeId| certain.contains(&node) || traits(model, node).1;
        effect.only.as_bool() == Some(true)
            && model.nodes.reachable(model.roots(effect)).into_iter().all(harmless)
    })
}

pub fn profiles(model: &Model) -> Result<Vec<Profile>> {
    let mut profiles: Vec<_> =
        (0..model.statements.len()).map(|statement| Profile::new(model, statement)).collect();
    let rank = |touch: &Touch| {
        touch.subscripts.iter().filter(|(factors, _)| factors.iter().any(|&each| each != 0)).count()
    };
    let own = |touch: &&Touch| matches!(model.arrays[touch.array].storage, Storage::Memory(_));
    let highest = profiles
        .iter()
        .flat_map(|profile| profile.touches.values())
        .filter(own)
        .map(rank)
        .max()
        .unwrap_or(0);
    let typical = TYPICAL_LENGTHS[highest.min(TYPICAL_LENGTHS.len() - 1)];
    let mut widths = BTreeMap::new();
    for (index, statement) in model.statements.iter().enumerate() {
        for dim in 0..statement.depth() {
            if let Entry::Vacant(unknown) = widths.entry((statement.class, dim)) {
                unknown.insert(width(&statement.domain, dim)?);
            }
            let sharing = (0..profiles.len())
                .filter(|&other| model.statements[other].common_depth(statement) > dim);
            let following = sharing
                .flat_map(|other| profiles[other].touches.values().filter(own))
                .flat_map(|touch| {
                    touch.subscripts.iter().filter(|(factors, _)| factors[dim] != 0).map(
                        |(factors, _)| (touch.writes, factors[..dim].iter().any(|&each| each != 0)),
                    )
                });
            let following: Vec<_> = following.collect();
            let guess = match following.iter().any(|(writes, _)| *writes) {
                _ if following.is_empty() && statement.depth() > 1 => REPETITIONS,
                false if following.iter().any(|(_, slides)| *slides) => WINDOW_LENGTH,
                _ => typical,
            };
            let known = widths[&(statement.class, dim)].filter(|&known| known < 1 << 30);
            profiles[index].extents.push(known.map_or(guess, |known| known as f64));
            profiles[index].constant.push(known.is_some());
        }
        profiles[index].instances = profiles[index].extents.iter().product();
    }
    Ok(profiles)
}

impl Profile {
    fn new(model: &Model, index: usize) -> Self {
        let statement = &model.statements[index];
        let mut touches = BTreeMap::new();
        for access in model.accesses(index) {
            touches
                .entry(access.cell)
                .or_insert_with(|| Touch::new(model, &model.nodes[access.cell], statement.depth()))
                .writes |= access.writes();
        }
        let nodes = Vec::from_iter(
            model.nodes.reachable(statement.effects.iter().flat_map(|effect| model.roots(effect))),
        );
        let stored = || statement.effects.iter().map(|effect| &model.nodes[effect.cell]);
        let is_local = |cell: &Cell| matches!(model.arrays[cell.array].storage, Storage::Local);
        let vectorizes = nodes.iter().all(|&node| traits(model, node).0)
            && stored().all(|cell| {
                cell.pointer.is_none() && (is_local(cell) || cell.ty.packs_into_vectors())
            });
        let data = nodes
            .iter()
            .filter(|&&node| matches!(model.nodes[node], Node::Read(_) | Node::Copy(..)))
            .map(|&node| model.type_of(node));
        let widest = data.chain(stored().map(|cell| cell.ty)).map(Type::bytes).max();
        Self {
            extents: Vec::new(),
            constant: Vec::new(),
            instances: 1.0,
            touches,
            element_bytes: widest.filter(|_| vectorizes),
            branch_free: is_branch_free(model, index),
            nodes,
        }
    }

    /// The nodes whose value changes along `direction`.
    pub fn varying(&self, model: &Model, direction: &[i128]) -> BTreeSet<NodeId> {
        let moves = |atom: &Atom| matches!(atom, Atom::Iter(dim) if direction[*dim] != 0);
        let mut varying = BTreeSet::new();
        for &node in &self.nodes {
            let own = match &model.nodes[node] {
                Node::Read(cell) => self
                    .touches
                    .get(cell)
                    .is_none_or(|touch| touch.stride(direction) != Stride::None),
                Node::Index(value, _) => value.mentions(&moves),
                Node::Test(condition) => condition.mentions(&moves),
                _ => false,
            };
            if own || model.nodes.operands(node).iter().any(|operand| varying.contains(operand)) {
                varying.insert(node);
            }
        }
        varying
    }

    /// The longest latency from a read of something written to a store, along `direction`.
    pub fn chain(
        &self,
        model: &Model,
        statement: usize,
        written: &dyn Fn(ArrayId) -> bool,
        direction: &[i128],
    ) -> f64 {
        const STORE_TO_LOAD: f64 = 4.0;
        let (mut ready, mut locals, mut longest) =
            (BTreeMap::<NodeId, f64>::new(), BTreeMap::new(), 0.0_f64);
        let own: Vec<_> = self.touches.values().filter(|touch| touch.writes).collect();
        for effect in &model.statements[statement].effects {
            for node in model.nodes.reachable(model.roots(effect)) {
                let start = match model.nodes[node] {
                    Node::Read(cell) => match self.touches.get(&cell) {
                        None => locals.get(&cell).copied(),
                        Some(touch) if touch.stride(direction) == Stride::None => {
                            (touch.writes || touch.subscripts.is_empty()).then_some(0.0)
                        }
                        // Only a neighbour behind the write, in the direction of travel, is recent.
                        Some(touch) => {
                            let behind = |write: &&Touch| {
                                write.array == touch.array
                                    && write
                                        .subscripts
                                        .iter()
                                        .zip(&touch.subscripts)
                                        .zip(touch.steps(direction))
                                        .all(|((a, b), step)| a.1 - b.1 == step)
                            };
                            let elsewhere = written(touch.array)
                                && own.iter().all(|write| write.array != touch.array);
                            (elsewhere || own.iter().any(behind)).then_some(STORE_TO_LOAD)
                        }
                    },
                    _ => model
                        .nodes
                        .operands(node)
                        .iter()
                        .filter_map(|operand| ready.get(operand).copied())
                        .reduce(f64::max),
                };
                ready.extend(start.map(|start| (node, start + work(model, node).latency)));
            }
            if let Some(&time) = ready.get(&effect.value) {
                locals.insert(effect.cell, time);
                longest = longest.max(time);
            }
        }
        longest
    }
}
