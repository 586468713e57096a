//! What statements compute: a shared graph of pure operations on array cells.

use super::ArrayId;
use crate::int::{Cond, Poly};
use crate::ir::{IntOp, LoopId, Type, ValueId};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};

typed_index!(NodeId => Node, CellId => Cell);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    pub array: ArrayId,
    pub subscripts: Vec<Poly>,
    pub ty: Type,
    pub align: u32,
    /// For a data-dependent address, which may be any cell of the array and has no subscripts.
    pub pointer: Option<NodeId>,
}

impl Cell {
    /// A cell of storage that the new code owns.
    pub fn owned(array: ArrayId, subscripts: Vec<Poly>, ty: Type) -> Self {
        let align = 1 << ty.bytes().trailing_zeros().min(3);
        Self { array, subscripts, ty, align, pointer: None }
    }

    pub fn map(&self, change: impl Fn(&Poly) -> Poly) -> Self {
        Self { subscripts: self.subscripts.iter().map(change).collect(), ..self.clone() }
    }

    pub fn is_same_as(&self, other: &Cell) -> bool {
        Self { align: other.align, ..self.clone() } == *other
    }
}

/// Reads happen when the effect that uses them does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Node {
    Constant(i128, Type),
    /// A value from outside the region.
    Outside(ValueId),
    Param(u32),
    Index(Poly, Type),
    /// The current iteration of a loop around the region, counted from 0.
    Iteration(LoopId),
    ErrnoAddress,
    /// The most threads that a parallel loop can get.
    ThreadCount,
    Test(Cond),
    /// Total: a division that would trap divides by 1.
    Int(IntOp, Type, Vec<NodeId>),
    /// An instruction of the region, on other operands.
    Copy(ValueId, Vec<NodeId>),
    /// The square root call, with the setting of errno put off until after the nest.
    Root(ValueId, NodeId),
    Reinterpret(NodeId, Type),
    /// A choice that evaluates only the operand that it takes.
    Gate(NodeId, NodeId, NodeId),
    Read(CellId),
    /// The load, done by the guard from this pointer.
    Fetch(ValueId, NodeId),
}

/// Equal nodes and equal cells have equal ids.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Nodes {
    nodes: Vec<Node>,
    cells: Vec<Cell>,
    node_ids: HashMap<Node, NodeId>,
    cell_ids: HashMap<Cell, CellId>,
}

/// Nodes and cells by their ids.
#[derive(Serialize, Deserialize)]
struct Stored {
    nodes: BTreeMap<usize, Node>,
    cells: BTreeMap<usize, Cell>,
}

impl From<Nodes> for Stored {
    fn from(Nodes { nodes, cells, .. }: Nodes) -> Self {
        Self {
            nodes: nodes.into_iter().enumerate().collect(),
            cells: cells.into_iter().enumerate().collect(),
        }
    }
}

impl From<Stored> for Nodes {
    fn from(stored: Stored) -> Self {
        let (nodes, cells): (Vec<_>, Vec<_>) =
            (stored.nodes.into_values().collect(), stored.cells.into_values().collect());
        let node_ids = nodes.iter().cloned().zip((0..).map(NodeId::new)).collect();
        let cell_ids = cells.iter().cloned().zip((0..).map(CellId::new)).collect();
        Self { nodes, cells, node_ids, cell_ids }
    }
}

impl std::ops::Index<NodeId> for Nodes {
    type Output = Node;
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl std::ops::Index<CellId> for Nodes {
    type Output = Cell;
    fn index(&self, id: CellId) -> &Cell {
        &self.cells[id]
    }
}

impl Nodes {
    pub fn add(&mut self, node: Node) -> NodeId {
        *self.node_ids.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            NodeId::new(self.nodes.len() - 1)
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter()
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter()
    }

    /// Whether `own` does to its operands what the node `other` of `nodes` does to its own. For reads,
    /// that takes a look at their cells.
    pub fn is_same_operation(&self, own: NodeId, nodes: &Nodes, other: NodeId) -> bool {
        match (&self[own], &nodes[other]) {
            (Node::Int(a, ours, _), Node::Int(b, theirs, _)) => (a, ours) == (b, theirs),
            (Node::Copy(a, _), Node::Copy(b, _)) | (Node::Root(a, _), Node::Root(b, _)) => a == b,
            (Node::Reinterpret(_, a), Node::Reinterpret(_, b)) => a == b,
            (Node::Gate(..), Node::Gate(..)) => true,
            (a, b) => a == b,
        }
    }

    pub fn cell(&mut self, cell: Cell) -> CellId {
        *self.cell_ids.entry(cell).or_insert_with_key(|cell| {
            self.cells.push(cell.clone());
            CellId::new(self.cells.len() - 1)
        })
    }

    pub fn read(&mut self, cell: Cell) -> NodeId {
        let cell = self.cell(cell);
        self.add(Node::Read(cell))
    }

    pub fn truth(&mut self, truth: bool) -> NodeId {
        self.add(Node::Constant(-i128::from(truth), Type::BOOL))
    }

    pub fn test(&mut self, condition: Cond) -> NodeId {
        match condition.as_bool() {
            Some(truth) => self.truth(truth),
            None => self.add(Node::Test(condition)),
        }
    }

    pub fn gate(&mut self, test: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        let truths = (self.truth(true), self.truth(false));
        match self[test] {
            Node::Constant(0, _) => otherwise,
            Node::Constant(..) => then,
            _ if then == otherwise => then,
            _ if (then, otherwise) == truths => test,
            _ => self.add(Node::Gate(test, then, otherwise)),
        }
    }

    pub fn operands(&self, id: NodeId) -> Vec<NodeId> {
        match &self[id] {
            Node::Int(_, _, operands) | Node::Copy(_, operands) => operands.clone(),
            Node::Root(_, operand) | Node::Reinterpret(operand, _) | Node::Fetch(_, operand) => {
                vec![*operand]
            }
            Node::Gate(test, then, otherwise) => vec![*test, *then, *otherwise],
            Node::Read(cell) => self[*cell].pointer.into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Every node that `roots` are computed from, operands first.
    pub fn reachable(&self, roots: impl IntoIterator<Item = NodeId>) -> BTreeSet<NodeId> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(self.operands(id));
            }
        }
        found
    }

    /// The nodes that every evaluation of `root` evaluates, whichever way its gates go.
    pub fn certain(&self, root: NodeId) -> BTreeSet<NodeId> {
        let mut sets = HashMap::<NodeId, BTreeSet<NodeId>>::new();
        for id in self.reachable([root]) {
            let mut own: BTreeSet<_> = match self[id] {
                Node::Gate(test, then, otherwise) => sets[&then]
                    .intersection(&sets[&otherwise])
                    .chain(&sets[&test])
                    .copied()
                    .collect(),
                _ => self.operands(id).iter().flat_map(|operand| &sets[operand]).copied().collect(),
            };
            own.insert(id);
            sets.insert(id, own);
        }
        sets.remove(&root).expect("it reaches itself")
    }

    /// The operation `id` on other operands.
    pub fn with_operands(&mut self, id: NodeId, operands: Vec<NodeId>) -> NodeId {
        let node = match self[id].clone() {
            Node::Read(cell) => Node::Read(
                self.cell(Cell { pointer: operands.first().copied(), ..self[cell].clone() }),
            ),
            Node::Int(op, ty, _) => Node::Int(op, ty, operands),
            Node::Copy(value, _) => Node::Copy(value, operands),
            Node::Root(value, _) => Node::Root(value, operands[0]),
            Node::Reinterpret(_, ty) => Node::Reinterpret(operands[0], ty),
            Node::Gate(..) => Node::Gate(operands[0], operands[1], operands[2]),
            leaf => leaf,
        };
        self.add(node)
    }

    /// `root` with each read replaced by what `replacement` gives for its cell.
    pub fn rewrite(&mut self, root: NodeId, replacement: &HashMap<CellId, NodeId>) -> NodeId {
        let mut new = HashMap::new();
        for id in self.reachable([root]) {
            let node = match self[id] {
                Node::Read(cell) if replacement.contains_key(&cell) => replacement[&cell],
                _ => {
                    let operands = self.operands(id).iter().map(|operand| new[operand]).collect();
                    self.with_operands(id, operands)
                }
            };
            new.insert(id, node);
        }
        new[&root]
    }
}
