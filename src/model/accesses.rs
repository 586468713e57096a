//! Access relations, read off the effects of a statement.

use super::{ArrayId, Cell, CellId, Effect, Model, Node, NodeId, Storage};
use crate::int::{Cond, Poly, function};
use crate::ir::{Op, Type};
use crate::isl::{Map, Set, count};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A chain of tests can double a read's condition at each link. Past this size the read counts as
/// happening always, as it does behind a test on data.
const MOST_COMPARISONS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
    MayWrite,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub mode: Mode,
    pub array: ArrayId,
    pub cell: CellId,
    /// The instances of the statement in which it can happen.
    pub only: Cond,
}

/// An access with the number of its statement.
pub type Use = (usize, Access);

impl Access {
    pub fn writes(&self) -> bool {
        self.mode != Mode::Read
    }
}

impl Model {
    /// The nodes that an effect evaluates directly.
    pub fn roots(&self, effect: &Effect) -> impl Iterator<Item = NodeId> + use<> {
        [effect.when, self.nodes[effect.cell].pointer, Some(effect.value)].into_iter().flatten()
    }

    /// The accesses of one effect: its reads, then its write.
    pub fn accesses_of(&self, effect: &Effect) -> Vec<Access> {
        // A node's users have larger ids, so its condition is complete when its turn comes.
        let mut pending: BTreeMap<_, _> =
            self.roots(effect).map(|root| (root, effect.only.clone())).collect();
        let mut accesses = Vec::new();
        while let Some((id, only)) = pending.pop_last() {
            let mut conditions = vec![only.clone(); 3];
            match &self.nodes[id] {
                &Node::Read(cell) => accesses.push(Access {
                    mode: Mode::Read,
                    array: self.nodes[cell].array,
                    cell,
                    only: only.clone(),
                }),
                Node::Gate(test, ..) => {
                    if let Node::Test(test) = &self.nodes[*test] {
                        conditions[1] = Cond::all([only.clone(), test.clone()]);
                        conditions[2] = Cond::all([only.clone(), !test.clone()]);
                    }
                }
                _ => {}
            }
            for (position, operand) in self.nodes.operands(id).into_iter().enumerate() {
                let here = conditions.get(position).unwrap_or(&only).clone();
                let known = pending.entry(operand).or_insert(false.into());
                *known = known.clone().or(here);
                let comparisons = known.polys().len();
                count(1 + comparisons);
                if comparisons > MOST_COMPARISONS {
                    *known = effect.only.clone();
                }
            }
        }
        let cell = &self.nodes[effect.cell];
        let certain = cell.pointer.is_none()
            && (effect.when.is_none() || self.arrays[cell.array].single_definition);
        let mode = if certain { Mode::Write } else { Mode::MayWrite };
        accesses.push(Access {
            mode,
            array: cell.array,
            cell: effect.cell,
            only: effect.only.clone(),
        });
        accesses
    }

    /// The distinct accesses of a statement that other instances can observe.
    pub fn accesses(&self, statement: usize) -> Vec<Access> {
        let mut distinct = Vec::<Access>::new();
        for access in
            self.statements[statement].effects.iter().flat_map(|effect| self.accesses_of(effect))
        {
            let same = |other: &Access| {
                (other.mode, other.cell, &other.only) == (access.mode, access.cell, &access.only)
            };
            if !matches!(self.arrays[access.array].storage, Storage::Local)
                && !distinct.iter().any(same)
            {
                distinct.push(access);
            }
        }
        distinct
    }

    /// Every access to `array`, with its statement.
    pub fn uses(&self, array: ArrayId) -> Vec<(usize, Access)> {
        let of =
            |statement| self.accesses(statement).into_iter().map(move |access| (statement, access));
        // Finding the conditions of accesses is dear, and most statements have none to this array.
        let touches = |effect: &Effect| {
            let reads = |node| matches!(self.nodes[node], Node::Read(cell) if self.nodes[cell].array == array);
            let nodes = self.nodes.reachable(self.roots(effect));
            count(nodes.len() / 2);
            self.nodes[effect.cell].array == array || nodes.into_iter().any(reads)
        };
        (0..self.statements.len())
            .filter(|&statement| self.statements[statement].effects.iter().any(touches))
            .flat_map(of)
            .filter(|(_, access)| access.array == array)
            .collect()
    }

    /// The map from points with `dims` iterators to the elements that `cell` covers.
    pub fn elements(&self, cell: &Cell, dims: usize) -> Map {
        let array = &self.arrays[cell.array];
        if cell.pointer.is_some() {
            return Map::everything(dims, array.rank);
        }
        let first = function(dims, &cell.subscripts);
        let width = if array.rank == 0 { 1 } else { cell.ty.bytes() / array.element_bytes };
        if width == 1 {
            return first;
        }
        let offset = Poly::iter(array.rank);
        let within = Cond::all([Cond::at_most(0, &offset), Cond::less(&offset, width)])
            .to_isl(array.rank + 1);
        let mut shifted: Vec<_> = (0..array.rank).map(Poly::iter).collect();
        let start = function(array.rank + 1, &shifted).intersect_domain(&within);
        shifted[array.rank - 1] = Poly::iter(array.rank - 1) + offset;
        first.apply_range(&start.reverse().apply_range(&function(array.rank + 1, &shifted)))
    }

    pub fn instances(&self, statement: usize, access: &Access) -> Set {
        let statement = &self.statements[statement];
        match access.only.as_bool() {
            Some(true) => statement.domain.clone(),
            _ => statement.domain.intersect(&access.only.to_isl(statement.depth())),
        }
    }

    pub fn relation(&self, statement: usize, access: &Access) -> Map {
        let elements = self.elements(&self.nodes[access.cell], self.statements[statement].depth());
        elements.intersect_domain(&self.instances(statement, access))
    }

    /// Redirects the reads of a statement.
    pub fn replace_reads(&mut self, statement: usize, replacement: &HashMap<CellId, NodeId>) {
        for effect in &mut self.statements[statement].effects {
            effect.value = self.nodes.rewrite(effect.value, replacement);
            effect.when = effect.when.map(|when| self.nodes.rewrite(when, replacement));
            let cell = self.nodes[effect.cell].clone();
            let pointer = cell.pointer.map(|pointer| self.nodes.rewrite(pointer, replacement));
            effect.cell = self.nodes.cell(Cell { pointer, ..cell });
        }
    }

    /// The original schedule of a statement: positions and iterators in turn, padded with zeros.
    pub fn original_time(&self, statement: usize) -> Vec<Poly> {
        let own = &self.statements[statement];
        let deepest = self.statements.iter().map(|each| each.depth()).max().unwrap_or(0);
        let position = |depth: usize| match depth.cmp(&own.depth()) {
            std::cmp::Ordering::Less => {
                self.statements.iter().position(|other| other.common_depth(own) > depth)
            }
            std::cmp::Ordering::Equal => Some(statement),
            std::cmp::Ordering::Greater => None,
        };
        let level = |depth| {
            [
                Poly::from(position(depth).unwrap_or(0) as i128),
                if depth < own.depth() { Poly::iter(depth) } else { 0.into() },
            ]
        };
        (0..=deepest).flat_map(level).take(2 * deepest + 1).collect()
    }

    /// The nodes that the statements evaluate, operands first.
    pub fn nodes_of(&self, statements: &[usize]) -> BTreeSet<NodeId> {
        let effects = statements.iter().flat_map(|&own| &self.statements[own].effects);
        self.nodes.reachable(effects.flat_map(|effect| self.roots(effect)))
    }

    /// What the node does, if it is an operation.
    pub fn op(&self, node: NodeId) -> Option<Op> {
        match self.nodes[node] {
            Node::Copy(value, _) => Some(self.values[&value].op),
            Node::Int(op, ..) => Some(Op::Int(op)),
            Node::Root(..) => Some(Op::FloatDivide),
            _ => None,
        }
    }

    pub fn type_of(&self, node: NodeId) -> Type {
        match self.nodes[node] {
            Node::Constant(_, ty)
            | Node::Index(_, ty)
            | Node::Int(_, ty, _)
            | Node::Reinterpret(_, ty) => ty,
            Node::Outside(value)
            | Node::Copy(value, _)
            | Node::Root(value, _)
            | Node::Fetch(value, _) => self.values[&value].ty,
            Node::Param(index) => self.params[index as usize].ty,
            Node::Iteration(_) => Type::INDEX,
            Node::ErrnoAddress => Type::Pointer,
            Node::ThreadCount => Type::Int(32),
            Node::Test(_) => Type::BOOL,
            Node::Gate(_, then, _) => self.type_of(then),
            Node::Read(cell) => self.nodes[cell].ty,
        }
    }
}
