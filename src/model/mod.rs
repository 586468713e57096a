//! The polyhedral model of a region: statements, arrays and the conditions under which they
//! describe the program.

mod accesses;
mod addresses;
mod builder;
mod conditions;
mod dataflow;
mod delinearize;
mod domains;
mod hoist;
mod integers;
mod node;
mod obligations;
mod phis;
mod rows;
mod separation;
mod statements;
mod words;

pub use accesses::{Access, Mode};
pub use builder::build;
pub use delinearize::divide;
pub use hoist::apart;
pub use node::{Cell, CellId, Node, NodeId, Nodes};
pub use rows::{Span, Table};

use crate::int::{Atom, Cond, Interval, Poly};
use crate::ir::{Function, LoopId, Type, ValueId};
use crate::isl::Set;
use crate::limits;

typed_index!(ArrayId => Array);

/// A value that the guard computes once.
#[derive(Clone, Debug)]
pub struct Param {
    pub node: NodeId,
    pub ty: Type,
    pub name: String,
    /// What must hold before it is computed, because that takes a load.
    pub needs: Vec<Requirement>,
    /// The guard keeps it within `limits::PARAMETER_MAGNITUDE`.
    pub bounded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Worthwhile,
    LoopsEnd,
    UsualPath,
    NonNegative,
    NoWrap,
    WrapsOnce,
    Divisible,
    Loaded,
    InRow(String),
    Disjoint(String, String),
    RowsApart,
    Memory,
}

impl std::fmt::Display for Reason {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Reason::Worthwhile => write!(out, "the sizes are large enough to gain"),
            Reason::LoopsEnd => write!(out, "every loop reaches its bound"),
            Reason::UsualPath => write!(out, "no loop is skipped and no check leaves the nest"),
            Reason::NonNegative => write!(out, "unsigned values stay below the sign bit"),
            Reason::NoWrap => write!(out, "no index computation wraps"),
            Reason::WrapsOnce => write!(out, "periodic subscripts wrap at most once"),
            Reason::RowsApart => write!(out, "written rows overlap nothing"),
            Reason::Divisible => write!(out, "strides are whole elements"),
            Reason::Loaded => {
                write!(out, "sizes and pointers can be loaded ahead and do not change")
            }
            Reason::InRow(array) => write!(out, "subscripts of '{array}' stay in their rows"),
            Reason::Disjoint(a, b) => write!(out, "'{a}' and '{b}' do not overlap"),
            Reason::Memory => write!(out, "the extra memory is within the cap and available"),
        }
    }
}

/// A condition on the parameters; where it fails, the original loops run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub condition: Cond,
    pub reason: Reason,
}

/// The program's own memory: a cell is at `base + shift + Σ subscript * stride`.
#[derive(Clone, Debug)]
pub struct Memory {
    /// The pointer parameters. With two, an extra first subscript chooses between them.
    pub bases: Vec<u32>,
    /// If the base is a table of row pointers, an extra first subscript chooses the row.
    pub table: Option<Table>,
    pub shift: Poly,
    /// In bytes; the last is the element size.
    pub strides: Vec<Poly>,
    /// Per base, the byte offsets that the nest accesses.
    pub extent: Option<Interval>,
    /// Nothing reads it after the nest.
    pub dead: bool,
}

/// How one subscript of a buffer is stored.
#[derive(Clone, Debug, PartialEq)]
pub enum Axis {
    Whole(Interval),
    /// Only this many consecutive values are live at once.
    /// The position is `sign * subscript - phase` modulo the size.
    Folded {
        size: i128,
        sign: i128,
        phase: i128,
    },
}

/// Memory that the new code allocates.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub axes: Vec<Axis>,
    /// The subscript that is stored with unit stride.
    pub contiguous: usize,
    /// It has more cells than the array that it stands for.
    pub expanded: bool,
    /// Contraction may fold it.
    pub foldable: bool,
    /// The array that it stands for.
    pub original: String,
}

#[derive(Clone, Debug)]
pub enum Storage {
    Memory(Memory),
    Buffer(Buffer),
    /// A value that passes between statement instances.
    Scalar,
    /// A value that stays within one statement instance.
    Local,
    /// Stands for errno, to keep the calls that may set it in order.
    Errno,
}

#[derive(Clone, Debug)]
pub struct Array {
    pub name: String,
    pub element_bytes: i128,
    pub rank: usize,
    pub storage: Storage,
    /// Every read sees the latest write even where writes are conditional.
    pub single_definition: bool,
}

/// A store of `value`, in the instances where `only` holds and `when` is true.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub cell: CellId,
    pub value: NodeId,
    pub only: Cond,
    pub when: Option<NodeId>,
    /// The instruction that gives the debug location.
    pub origin: ValueId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LoopKey {
    Source(LoopId),
    /// A loop of one statement alone, such as that of a `memset`.
    Own(usize),
}

#[derive(Clone)]
pub struct Statement {
    pub loops: Vec<LoopKey>,
    pub domain: Set,
    /// Statements of one class have the same loops and the same domain.
    pub class: usize,
    pub effects: Vec<Effect>,
}

#[derive(Clone)]
pub struct Model<'a> {
    pub function: &'a Function,
    pub params: Vec<Param>,
    pub nodes: Nodes,
    pub arrays: Vec<Array>,
    /// In program order, which with `Statement::loops` is the original schedule.
    pub statements: Vec<Statement>,
    /// What the requirements imply for the parameters, as far as that is convex.
    pub context: Set,
    pub requirements: Vec<Requirement>,
    /// What the guard has to show apart; only where there are rows, and something is written.
    pub spans: Vec<Span>,
    /// The values used after the region, and the scalars that end up holding them.
    pub results: Vec<(ValueId, CellId)>,
    /// Whether the original reloads sizes or pointers inside its loops.
    pub reloads_sizes: bool,
    /// Local variables whose lifetime markers the new loops lack.
    pub marked_locals: Vec<ValueId>,
    pub counter_names: Vec<(LoopId, String)>,
    next_class: usize,
}

impl Statement {
    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    /// The number of loops around both statements.
    pub fn common_depth(&self, other: &Statement) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(a, b)| a == b).count()
    }
}

impl Effect {
    pub fn new(cell: CellId, value: NodeId, origin: ValueId) -> Self {
        Self { cell, value, only: true.into(), when: None, origin }
    }
}

impl Model<'_> {
    /// A number that no class and no `LoopKey::Own` has yet.
    pub fn fresh(&mut self) -> usize {
        self.next_class += 1;
        self.next_class
    }

    pub fn array_ids(&self) -> impl Iterator<Item = ArrayId> + use<> {
        (0..self.arrays.len()).map(ArrayId::new)
    }

    pub fn add_array(
        &mut self,
        name: &str,
        element_bytes: i128,
        rank: usize,
        storage: Storage,
    ) -> ArrayId {
        let taken = |name: &String| self.arrays.iter().any(|array| array.name == *name);
        let mut names = (1..).map(|k| if k == 1 { name.into() } else { format!("{name}_{k}") });
        let name = names.find(|name| !taken(name)).expect("an endless sequence");
        self.arrays.push(Array { name, element_bytes, rank, storage, single_definition: false });
        ArrayId::new(self.arrays.len() - 1)
    }

    pub fn param(&mut self, node: NodeId, ty: Type, name: impl FnOnce(&Self) -> String) -> u32 {
        let index = self.params.iter().position(|param| param.node == node).unwrap_or_else(|| {
            self.params.push(Param {
                node,
                ty,
                name: name(self),
                needs: Vec::new(),
                bounded: false,
            });
            self.params.len() - 1
        });
        index as u32
    }

    /// A parameter that the guard computes as `value`, so that it is computed once.
    pub fn abbreviate(&mut self, value: Poly) -> Poly {
        if value.is_affine() && !value.mentions(&|atom| !matches!(atom, Atom::Param(_))) {
            return value;
        }
        let node = self.nodes.add(Node::Index(value.clone(), Type::INDEX));
        Poly::param(self.param(node, Type::INDEX, |model| {
            format!("({})", value.text(&|atom| model.name(atom)))
        }))
    }

    pub fn abbreviate_ends(&mut self, interval: Interval) -> Interval {
        Interval { low: self.abbreviate(interval.low), high: self.abbreviate(interval.high) }
    }

    pub fn name(&self, atom: &Atom) -> String {
        match atom {
            Atom::Param(index) => self.params[*index as usize].name.clone(),
            Atom::Iter(depth) => format!("i{depth}"),
            Atom::Var(index) => format!("c{index}"),
            _ => Poly::from(atom.clone()).text(&|inner| self.name(inner)),
        }
    }

    /// Whether the atom is a pointer, or a choice between pointers.
    pub fn is_address(&self, atom: &Atom) -> bool {
        match atom {
            Atom::Param(index) => self.params[*index as usize].ty == Type::Pointer,
            Atom::Select(select) => select.1.as_atom().is_some_and(|atom| self.is_address(atom)),
            _ => false,
        }
    }

    /// A bound on the magnitude of a parameter once the guard has computed it.
    pub fn magnitude(&self, index: u32) -> i128 {
        let param = &self.params[index as usize];
        let of_type = 1 << (param.ty.bits().unwrap_or(64) - 1);
        let of_value = match &self.nodes[param.node] {
            Node::Index(value, _) => value.reach(&|atom| match atom {
                Atom::Param(inner) => self.magnitude(*inner),
                _ => i128::MAX,
            }),
            _ => of_type,
        };
        of_value.min(of_type).min(if param.bounded { limits::PARAMETER_MAGNITUDE } else { of_type })
    }

    pub fn require(&mut self, condition: Cond, reason: Reason) {
        require(&mut self.requirements, condition, reason);
    }
}

/// Adds a requirement. Of two that differ only in a constant, the stronger one stays.
fn require(all: &mut Vec<Requirement>, condition: Cond, reason: Reason) {
    for condition in condition.conjuncts() {
        let twin = all.iter_mut().find(|other| match (&other.condition, &condition) {
            (Cond::NonNegative(a), Cond::NonNegative(b)) => {
                a.without_constant() == b.without_constant()
            }
            (a, b) => a == b,
        });
        match (twin, condition) {
            (None, condition) => all.push(Requirement { condition, reason: reason.clone() }),
            (
                Some(Requirement { condition: Cond::NonNegative(old), .. }),
                Cond::NonNegative(new),
            ) => {
                *old = Poly::min([old.clone(), new]);
            }
            _ => {}
        }
    }
}

impl Axis {
    pub fn length(&self) -> Poly {
        match self {
            Axis::Whole(range) => Poly::max([range.length(), 1.into()]),
            Axis::Folded { size, .. } => (*size).into(),
        }
    }
}
