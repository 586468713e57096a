//! The polyhedral model of a region: statements, arrays and the conditions under which they
//! describe the program.

mod accesses;
mod node;
mod reduction;
mod rows;

pub use accesses::{Access, Mode, Use};
pub use node::{Cell, CellId, Node, NodeId, Nodes};
pub use reduction::{reduction, update};
pub use rows::{Entries, RowLength, Rows, Span, Table};

use crate::int::{Atom, Cond, Interval, Poly};
use crate::ir::{LoopId, Op, Type, ValueId};
use crate::isl::Set;
use crate::limits;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

typed_index!(ArrayId => Array);

/// What the model knows of one of the host's values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operation {
    pub ty: Type,
    pub op: Op,
    /// It has a vector form.
    pub widens: bool,
    /// It may be evaluated where the original does not.
    pub speculatable: bool,
}

/// A value that the guard computes once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Param {
    pub node: NodeId,
    pub ty: Type,
    pub name: String,
    /// What must hold before it is computed, because that takes a load.
    pub needs: Vec<Requirement>,
    /// The guard keeps it within `limits::PARAMETER_MAGNITUDE`.
    pub bounded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    Worthwhile,
    LoopsEnd,
    UsualPath,
    NonNegative,
    NoWrap,
    WrapsOnce,
    UsualSteps,
    Divisible,
    Loaded,
    InRow(String),
    Disjoint(String, String),
    RowsApart,
    RowsAlike,
    MovesOneWay,
    ArraysApart,
    WrittenFirst,
    NoTraps,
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
            Reason::RowsAlike => write!(out, "the rows of a table are equally long"),
            Reason::MovesOneWay => write!(out, "a memmove goes in the expected direction"),
            Reason::ArraysApart => write!(out, "written arrays overlap nothing"),
            Reason::WrittenFirst => {
                write!(out, "each iteration writes its scratch cells before it reads them")
            }
            Reason::NoTraps => write!(out, "floating-point exceptions do not trap"),
            Reason::UsualSteps => write!(out, "run-time steps are 1"),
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requirement {
    pub condition: Cond,
    pub reason: Reason,
}

/// The program's own memory: a cell is at `base + shift + Σ subscript * stride`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Memory {
    /// The pointer parameters. With two, an extra first subscript chooses between them.
    pub bases: Vec<u32>,
    /// The tables of pointers on the way to a row. Each has a further subscript, in front of the others.
    pub tables: Vec<Table>,
    pub shift: Poly,
    /// In bytes; the last is the element size.
    pub strides: Vec<Poly>,
    /// Per base, the byte offsets that the nest accesses.
    pub extent: Option<Interval>,
    /// Nothing reads it after the nest.
    pub dead: bool,
}

/// How one subscript of a buffer is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Axis {
    Whole(Interval),
    /// Only this many consecutive values are live at once.
    /// The position is `sign * subscript - phase` modulo the size.
    Folded {
        size: i128,
        sign: i128,
        phase: i128,
        /// The values of the subscript, if the buffer is to be smaller where those are fewer.
        range: Option<Interval>,
    },
}

/// Memory that the new code allocates.
#[derive(Clone, Debug, Serialize, Deserialize)]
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

#[derive(Clone, Debug, Serialize, Deserialize)]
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Array {
    pub name: String,
    pub element_bytes: i128,
    pub rank: usize,
    pub storage: Storage,
    /// Every read sees the latest write even where writes are conditional.
    pub single_definition: bool,
}

/// A store of `value`, in the instances where `only` holds and `when` is true.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub cell: CellId,
    pub value: NodeId,
    pub only: Cond,
    pub when: Option<NodeId>,
    /// The instruction that gives the debug location.
    pub origin: ValueId,
    /// The statement and the position of the effect in the original model that this one stands for.
    /// A copy that a change of storage has added has none.
    pub source: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum LoopKey {
    Source(LoopId),
    /// A loop of one statement alone, such as that of a `memset`.
    Own(usize),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Statement {
    pub loops: Vec<LoopKey>,
    pub domain: Set,
    /// Statements of one class have the same loops and the same domain.
    pub class: usize,
    pub effects: Vec<Effect>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    /// The name of the function that the region is in.
    pub function: String,
    /// What the nodes and the results refer to of that function.
    pub values: BTreeMap<ValueId, Operation>,
    pub params: Vec<Param>,
    pub nodes: Nodes,
    pub arrays: Vec<Array>,
    /// In program order, which with `Statement::loops` is the original schedule.
    pub statements: Vec<Statement>,
    /// What the requirements imply for the parameters, as far as that is convex.
    pub context: Set,
    pub requirements: Vec<Requirement>,
    /// What the guard has to show apart; only where there are rows or many arrays.
    pub spans: Vec<Span>,
    /// What the guard has to show equal before that.
    pub row_lengths: Vec<RowLength>,
    /// The values used after the region, and the scalars that end up holding them.
    pub results: Vec<(ValueId, CellId)>,
    /// Whether the source keeps the host from writing good vector code where the model would not: it
    /// reloads sizes, has run-time steps, picks addresses, divides its counter or is unrolled.
    pub defeats_vectorizer: bool,
    /// Whether the host may round an operation in more than one way, so that versions can differ.
    pub has_loose_results: bool,
    /// Local variables whose lifetime markers the new loops lack.
    pub marked_locals: Vec<ValueId>,
    pub counter_names: Vec<(LoopId, String)>,
    pub next_class: usize,
}

impl Statement {
    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    /// The test on data that all the effects depend on, if there is one.
    pub fn test(&self) -> Option<NodeId> {
        self.effects[0].when.filter(|&test| self.effects.iter().all(|own| own.when == Some(test)))
    }

    /// The number of loops around both statements.
    pub fn common_depth(&self, other: &Statement) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(a, b)| a == b).count()
    }
}

impl Effect {
    pub fn new(cell: CellId, value: NodeId, origin: ValueId) -> Self {
        Self { cell, value, only: true.into(), when: None, origin, source: None }
    }
}

impl Model {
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

    pub fn bounded(&mut self, index: u32) -> Poly {
        let param = &mut self.params[index as usize];
        param.bounded = matches!(param.ty, Type::Int(41..));
        Poly::param(index)
    }

    /// `poly` with each product of parameters as a parameter of its own.
    pub fn linearized(&mut self, poly: &Poly) -> Poly {
        let products = poly.filter(|monomial| {
            !monomial.iter().any(Atom::varies) && !Poly::term(monomial.clone(), 1).is_affine()
        });
        if products.is_zero() {
            return poly.clone();
        }
        let scale =
            products.content() * products.terms().next().map_or(1, |(_, factor)| factor.signum());
        let product = self.abbreviate((products.clone() * scale.signum()).floor(scale.abs()));
        let Some(&Atom::Param(index)) = product.as_atom() else { unreachable!() };
        poly.clone() - products + self.bounded(index) * scale
    }

    /// Addresses are too large to be bounded, but their differences are not.
    pub fn without_addresses(&mut self, poly: &Poly) -> Poly {
        let addresses = poly.filter(|monomial| monomial.iter().any(|atom| self.is_address(atom)));
        if addresses.is_zero() || addresses.varies() {
            return poly.clone();
        }
        let node = self.nodes.add(Node::Index(addresses.clone(), Type::INDEX));
        let index = self.param(node, Type::INDEX, |model| {
            format!("({})", addresses.text(&|atom| model.name(atom)))
        });
        poly.clone() - addresses + self.bounded(index)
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

    /// Whether anything after the nest can see the array.
    pub fn outlives_nest(&self, array: ArrayId) -> bool {
        match &self.arrays[array].storage {
            Storage::Memory(memory) => !memory.dead,
            _ => self.results.iter().any(|(_, cell)| self.nodes[*cell].array == array),
        }
    }

    /// `poly` with the parameters that only abbreviate others written out.
    pub fn spelled_out(&self, poly: &Poly) -> Poly {
        poly.substitute(&|atom| match atom {
            Atom::Param(index) => match &self.nodes[self.params[*index as usize].node] {
                Node::Index(value, _) => Some(self.spelled_out(value)),
                _ => None,
            },
            _ => None,
        })
    }

    pub fn require(&mut self, condition: Cond, reason: Reason) {
        require(&mut self.requirements, condition, reason);
    }
}

/// Adds a requirement. Of two that differ only in a constant, the stronger one stays.
pub fn require(all: &mut Vec<Requirement>, condition: Cond, reason: Reason) {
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
            Axis::Folded { size, range: None, .. } => (*size).into(),
            Axis::Folded { size, sign, phase, range: Some(range) } => {
                let [low, high] = [&range.low, &range.high].map(|end| end.clone() * *sign - *phase);
                let (first, last) = if *sign > 0 { (low, high) } else { (high, low) };
                let used = Poly::min([Poly::max([last + 1, 1.into()]), (*size).into()]);
                Poly::select(Cond::non_negative(first), used, (*size).into())
            }
        }
    }
}
