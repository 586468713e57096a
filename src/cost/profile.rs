//! What the cost model knows about each statement: its likely size, its accesses and its work.

use super::real::Real;
use super::sizes::Extents;
use crate::int::{Atom, Poly};
use crate::ir::{IntOp, Op, Type};
use crate::model::{ArrayId, Cell, CellId, Effect, Model, Node, NodeId, Storage, update};
use crate::plan::{Vector, linear};
use crate::target::{Costs, LINE_BYTES, Work};
use std::collections::{BTreeMap, BTreeSet};

/// How a cell moves when the iterators take one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stride {
    None,
    Unit,
    /// Within a cache line.
    Short,
    Far,
}

pub struct Reference {
    pub array: ArrayId,
    pub bytes: f64,
    pub writes: bool,
    /// Per subscript, the factors of the iterators and the constant.
    pub subscripts: Vec<(Vector, i128)>,
    /// The terms of the subscripts that are fixed but unknown. References that differ in them lie far apart.
    pub origin: Vec<Poly>,
    /// The subscripts are not linear, so the factors are only a guide.
    pub irregular: bool,
    /// Any subscript can be made the contiguous one.
    pub free_layout: bool,
}

pub struct Profile {
    pub extents: Vec<Real>,
    /// Which extents are known at compile time.
    pub constant: Vec<bool>,
    pub instances: Real,
    pub references: BTreeMap<CellId, Reference>,
    /// The nodes that the statement evaluates, operands first.
    pub nodes: Vec<NodeId>,
    /// The bytes of the widest element, if the host's vectorizer can handle the statement.
    pub element_bytes: Option<i128>,
    /// Whether it is several updates that may each be done in any order.
    pub is_sums: bool,
    /// Whether it has a fallback, which only a register tile runs in vectors.
    pub has_fallback: bool,
    /// Whether it can be written without branches.
    pub branch_free: bool,
    /// The test on data that all its effects depend on.
    pub test: Option<NodeId>,
    /// Whether it is one effect that needs no other branch, on arrays that are each in one piece.
    pub is_gated: bool,
}

fn approximate(subscript: &Poly, depth: usize) -> Vector {
    let mut factors = linear(subscript, depth);
    for (dim, factor) in factors.iter_mut().enumerate().filter(|(_, factor)| **factor == 0) {
        *factor = subscript.has(&Atom::Iter(dim)).into();
    }
    factors
}

impl Reference {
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
            origin: subscripts
                .clone()
                .map(|each| each.filter(|term| !term.is_empty() && !term.iter().any(Atom::varies)))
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
                    step if step as f64 * self.bytes <= LINE_BYTES as f64 / 2.0 => Stride::Short,
                    _ => Stride::Far,
                }
            }
            _ => Stride::Far,
        }
    }
}

/// Whether the node has a vector form, and whether it may be evaluated where the original does not.
fn traits(model: &Model, node: NodeId) -> (bool, bool) {
    let fits = |ty: Type| ty == Type::BOOL || ty.packs_into_vectors();
    match model.nodes[node] {
        Node::Copy(value, _) => {
            let own = &model.values[&value];
            (own.widens && fits(own.ty), own.speculatable)
        }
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

fn is_gated(model: &Model, statement: usize) -> bool {
    let [Effect { when: Some(test), value, only, .. }] = &model.statements[statement].effects[..]
    else {
        return false;
    };
    let certain = [*test, *value].map(|root| model.nodes.certain(root));
    let is_plain = |node: NodeId| match model.nodes[node] {
        Node::Read(cell) => {
            !matches!(&model.arrays[model.nodes[cell].array].storage, Storage::Memory(memory) if !memory.tables.is_empty() || memory.bases.len() > 1)
                && certain.iter().any(|own| own.contains(&node))
        }
        _ => is_speculatable(model, node),
    };
    only.as_bool() == Some(true) && model.nodes_of(&[statement]).into_iter().all(is_plain)
}

pub fn work_of(costs: &Costs, op: Op) -> Work {
    match op {
        Op::FloatAdd { .. } | Op::FloatSub { .. } => costs.float_add,
        Op::FloatMulAdd { .. } | Op::FloatArithmetic => costs.float_multiply,
        Op::FloatDivide => costs.float_divide,
        Op::Int(IntOp::Divide { .. } | IntOp::Remainder { .. }) => costs.integer_divide,
        Op::Call { .. } => costs.call,
        Op::Int(IntOp::Mul) => costs.integer_multiply,
        Op::Negate | Op::Fallback => Work::default(),
        _ => costs.simple,
    }
}

pub fn work(model: &Model, costs: &Costs, node: NodeId) -> Work {
    match model.op(node) {
        Some(op) => work_of(costs, op),
        None if matches!(model.nodes[node], Node::Gate(..) | Node::Test(_) | Node::Index(..)) => {
            costs.choice
        }
        None => Work::default(),
    }
}

pub fn profiles(model: &Model, extents: &Extents) -> Vec<Profile> {
    extents.iter().enumerate().map(|(statement, own)| Profile::new(model, statement, own)).collect()
}

impl Profile {
    pub(super) fn new(model: &Model, index: usize, extents: &[(Real, bool)]) -> Self {
        let statement = &model.statements[index];
        let mut references = BTreeMap::new();
        for access in model.accesses(index) {
            references
                .entry(access.cell)
                .or_insert_with(|| {
                    Reference::new(model, &model.nodes[access.cell], statement.depth())
                })
                .writes |= access.writes();
        }
        let nodes = Vec::from_iter(model.nodes_of(&[index]));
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
        let is_gated = is_gated(model, index) && references.values().all(|own| !own.irregular);
        Self {
            extents: extents.iter().map(|(length, _)| *length).collect(),
            constant: extents.iter().map(|(_, known)| *known).collect(),
            instances: extents.iter().map(|(length, _)| *length).product(),
            references,
            element_bytes: widest.filter(|_| vectorizes),
            is_sums: statement.effects.len() > 1
                && statement.effects.iter().all(|effect| update(model, effect).is_some()),
            has_fallback: nodes.iter().any(|&node| model.op(node) == Some(Op::Fallback)),
            branch_free: is_branch_free(model, index),
            test: statement.test(),
            is_gated,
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
                    .references
                    .get(cell)
                    .is_none_or(|reference| reference.stride(direction) != Stride::None),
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
        costs: &Costs,
        statement: usize,
        written: &dyn Fn(ArrayId) -> bool,
        direction: &[i128],
    ) -> f64 {
        let (mut ready, mut locals, mut longest) =
            (BTreeMap::<NodeId, f64>::new(), BTreeMap::new(), 0.0_f64);
        let own: Vec<_> = self.references.values().filter(|reference| reference.writes).collect();
        for effect in &model.statements[statement].effects {
            for node in model.nodes.reachable(model.roots(effect)) {
                let start = match model.nodes[node] {
                    Node::Read(cell) => match self.references.get(&cell) {
                        None => locals.get(&cell).copied(),
                        Some(reference) if reference.stride(direction) == Stride::None => {
                            (reference.writes || reference.subscripts.is_empty()).then_some(0.0)
                        }
                        // Only a neighbour behind the write, in the direction of travel, is recent.
                        Some(reference) => {
                            let behind = |write: &&Reference| {
                                write.array == reference.array
                                    && write
                                        .subscripts
                                        .iter()
                                        .zip(&reference.subscripts)
                                        .zip(reference.steps(direction))
                                        .all(|((a, b), step)| a.1 - b.1 == step)
                            };
                            let elsewhere = written(reference.array)
                                && own.iter().all(|write| write.array != reference.array);
                            (elsewhere || own.iter().any(behind))
                                .then_some(costs.store_to_load_cycles)
                        }
                    },
                    _ => model
                        .nodes
                        .operands(node)
                        .iter()
                        .filter_map(|operand| ready.get(operand).copied())
                        .reduce(f64::max),
                };
                ready.extend(start.map(|start| (node, start + work(model, costs, node).latency)));
            }
            if let Some(&time) = ready.get(&effect.value) {
                locals.insert(effect.cell, time);
                longest = longest.max(time);
            }
        }
        longest
    }
}
