//! A function as lifted from the host compiler: control, addresses and dataflow.
//!
//! Instructions whose meaning does not matter to the model are opaque; the host clones them.

mod avoided;
mod expr;
mod graph;
mod region;
mod sizes;

pub use expr::{Expr, ExprKind, IntOp};
pub use graph::{Graph, Moment, Place, Site, SiteId};
pub use region::{Region, obstacle};
pub use sizes::is_degenerate_copy;

use serde::{Deserialize, Serialize};
use std::rc::Rc;

typed_index!(ValueId => Value, BlockId => Block, LoopId => Loop);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Type {
    Int(u32),
    /// A 64-bit pointer into the default address space.
    Pointer,
    /// `id` is the host's number for the type.
    Float {
        bytes: u32,
        id: u32,
    },
    Other {
        bytes: u32,
        id: u32,
    },
}

impl Type {
    pub const BOOL: Type = Type::Int(1);
    pub const INDEX: Type = Type::Int(64);

    /// The bytes that a store of this type writes.
    pub fn bytes(self) -> i128 {
        match self {
            Type::Int(bits) => bits.div_ceil(8).into(),
            Type::Pointer => 8,
            Type::Float { bytes, .. } | Type::Other { bytes, .. } => bytes.into(),
        }
    }

    /// The width of an integer or pointer that the model can compute with.
    pub fn bits(self) -> Option<u32> {
        match self {
            Type::Int(bits @ ..=64) => Some(bits),
            Type::Pointer => Some(64),
            _ => None,
        }
    }

    /// Whether a vector of this type has the layout of an array of it.
    pub fn packs_into_vectors(self) -> bool {
        matches!(self, Type::Int(8 | 16 | 32 | 64) | Type::Float { bytes: 2 | 4 | 8, .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less { signed: bool },
    AtMost { signed: bool },
    Greater { signed: bool },
    AtLeast { signed: bool },
}

/// What the model knows about an instruction without side effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Int(IntOp),
    Sub,
    Compare(Comparison),
    And,
    Or,
    Xor,
    ShiftRight,
    Select,
    Freeze,
    /// The overflow flag of the checked operation that is its operand.
    Overflows {
        op: Arithmetic,
        signed: bool,
    },
    /// A floating-point addition; `MulAdd` adds to its third operand.
    FloatAdd {
        reassociates: bool,
    },
    FloatSub {
        reassociates: bool,
    },
    FloatMulAdd {
        reassociates: bool,
    },
    FloatArithmetic,
    Negate,
    /// A floating-point division or square root.
    FloatDivide,
    /// A floating-point minimum or maximum for which the order decides between +0 and -0.
    FloatExtreme,
    /// A call that touches no memory. Unless it is known, its value may differ between threads.
    Call {
        on_any_thread: bool,
    },
    /// A part of the library's complex product, which the source asks for where its own is NaN.
    Fallback,
    /// An address that belongs to the calling thread.
    ThreadLocal,
    Other,
}

impl Op {
    /// Whether it computes a real, rather than choosing one.
    pub fn is_real_arithmetic(self) -> bool {
        use Op::*;
        matches!(
            self,
            FloatAdd { .. }
                | FloatSub { .. }
                | FloatMulAdd { .. }
                | FloatArithmetic
                | FloatDivide
                | Call { .. }
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// An integer constant, sign-extended.
    Constant(i128),
    /// An argument, a global or another constant.
    Input,
    /// The block that each operand comes from.
    Phi(Vec<BlockId>),
    Pure {
        op: Op,
        widens: bool,
        speculatable: bool,
    },
    /// Operands: pointer.
    Load {
        align: u32,
    },
    /// Operands: value, pointer.
    Store {
        align: u32,
    },
    /// `memset`. Operands: destination, byte, length.
    Fill,
    /// `memcpy`, or `memmove` if `may_overlap`. Operands: destination, source, length.
    Copy {
        may_overlap: bool,
    },
    /// A math function that may set errno. A square root only ever sets it to EDOM.
    SetsErrno {
        square_root: bool,
    },
    /// An assumption or a marker, which the new loops do without.
    Marker,
    /// Saves the stack pointer, or restores it in the same iteration. A loop that allocates nothing
    /// does without both.
    StackMark,
    /// Fresh memory from the stack or the heap.
    Allocate,
    /// Operands: the memory that is given back.
    Free,
    /// The last instruction of a block.
    Terminator,
    Unsupported(crate::refusal::Cause),
}

#[derive(Debug)]
pub struct Value {
    pub ty: Type,
    pub kind: Kind,
    pub operands: Vec<ValueId>,
    pub users: Vec<ValueId>,
    /// The block of an instruction and its position there.
    pub home: Option<(BlockId, usize)>,
}

#[derive(Debug)]
pub enum Branch {
    /// To the only successor, or out of the function.
    Always,
    /// To the first successor if the value is true, else to the second.
    If(ValueId),
    /// To successor `k + 1` for case `k`, else to the first.
    Switch(ValueId, Vec<i128>),
    /// Its edges cannot be redirected.
    Computed,
    Other,
}

#[derive(Debug)]
pub struct Block {
    pub values: Vec<ValueId>,
    pub branch: Branch,
    pub successors: Vec<BlockId>,
    pub predecessors: Vec<BlockId>,
    pub innermost: Option<LoopId>,
}

#[derive(Debug)]
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    pub children: Vec<LoopId>,
    pub blocks: Vec<BlockId>,
    pub status: LoopStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopStatus {
    Open,
    /// A pragma or `llvm.loop.disable_nonforced` says how to treat it.
    Directed,
    /// Orthant generated it, or keeps it as a fallback.
    Finished,
    /// The plugin has recovered it from a divided counter or an unrolled block.
    Recovered,
    /// A copy of the spare loop beside it, with the bodies of its callees.
    Inlined,
    /// It runs what the recovered loops beside it leave over.
    Spare,
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub values: Vec<Value>,
    pub blocks: Vec<Block>,
    /// In program order, each loop before those inside it.
    pub loops: Vec<Loop>,
}

/// The analyses of the host compiler, asked on demand.
pub trait Host {
    /// The scalar evolution of an integer or pointer, as seen from inside `scope`.
    fn evolution(&self, value: ValueId, scope: Option<LoopId>) -> Option<Rc<Expr>>;
    /// How often the loop repeats before `exiting` ends it; unless `exactly`, at most.
    fn repeats(&self, of: LoopId, exiting: BlockId, exactly: bool) -> Option<Rc<Expr>>;
    /// Whether the instruction adds an offset to a pointer.
    fn is_offset(&self, value: ValueId) -> bool;
    /// The least and the greatest byte offset of a pointer from its base.
    fn offset_range(&self, pointer: ValueId) -> (i128, i128);
    /// Whether two pointers lead into different objects, at whatever offsets.
    fn distinct_objects(&self, a: ValueId, b: ValueId) -> bool;
    /// Whether the types forbid that `load` gets what `write` has stored. That lets the load move in
    /// front of the write, and no more: a later write may reuse the storage for its own type.
    fn never_feeds(&self, write: ValueId, load: ValueId) -> bool;
    /// Whether the load cannot trap, wherever it is done.
    fn safe_to_load(&self, load: ValueId) -> bool;
    /// Whether copies of the instruction in different loops may give different bits.
    fn is_loose(&self, value: ValueId) -> bool;
    /// What the user calls the value.
    fn name(&self, value: ValueId) -> Option<String>;
    /// The line of the user's source that an instruction comes from.
    fn line(&self, value: ValueId) -> Option<u32>;
    /// The C operator or the function that an instruction applies; empty for a conversion.
    fn operator(&self, value: ValueId) -> String;
    /// What the user calls the loop's counter.
    fn counter_name(&self, of: LoopId) -> Option<String>;
    /// Brackets a phase in the compiler's time trace.
    fn trace(&self, phase: Option<&str>);
}

impl Function {
    /// `innermost` and the loops around it, from the inside out.
    pub fn around(&self, innermost: Option<LoopId>) -> impl Iterator<Item = LoopId> {
        std::iter::successors(innermost, |&inner| self.loops[inner].parent)
    }

    pub fn contains(&self, outer: LoopId, block: BlockId) -> bool {
        self.around(self.blocks[block].innermost).any(|each| each == outer)
    }

    /// The number of loops on the deepest path from `root` inwards.
    pub fn height(&self, root: LoopId) -> usize {
        1 + self.loops[root].children.iter().map(|&child| self.height(child)).max().unwrap_or(0)
    }

    pub fn terminator(&self, block: BlockId) -> ValueId {
        *self.blocks[block].values.last().expect("a block ends in a terminator")
    }

    /// The pointer that a load, store, fill or copy accesses; for a copy, its destination.
    pub fn pointer(&self, access: ValueId) -> Option<ValueId> {
        let access = &self.values[access];
        match access.kind {
            Kind::Store { .. } => Some(access.operands[1]),
            Kind::Load { .. } | Kind::Fill | Kind::Copy { .. } => Some(access.operands[0]),
            _ => None,
        }
    }

    pub fn writes(&self, value: ValueId) -> bool {
        matches!(self.values[value].kind, Kind::Store { .. } | Kind::Fill | Kind::Copy { .. })
    }
}
