//! The new code, as structured steps that the host translates one by one.
//!
//! Polynomials are evaluated in 64 bits unless a step says otherwise. Those in bounds and
//! conditions are known not to overflow; those in addresses and values may wrap.

use crate::cost::Routine;
use crate::int::{Cond, Poly};
use crate::ir::{Comparison, IntOp, LoopId, Type, ValueId};
use crate::model::{Model, Reason, Span};

/// A value that is defined once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temp(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub ty: Type,
    /// 1 for a scalar.
    pub lanes: u32,
}

/// A value that can be set again, private to the thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub index: u32,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// A pointer parameter, or a choice between two.
    Pointer(Poly),
    /// The pointer that is found by going so many bytes into each of some tables, from such a one on.
    Row {
        table: Poly,
        path: Vec<Poly>,
    },
    Computed(Temp),
    /// The one block that the guard allocates, aligned to a cache line.
    Heap,
    Stack {
        index: u32,
        bytes: u32,
        per_thread: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub offset: Poly,
    /// The size of one element there.
    pub bytes: i128,
    pub align: u32,
    /// Accesses of different classes never overlap where one of them writes.
    pub class: u32,
    /// It takes part in no dependence that the innermost loop carries.
    pub independent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logic {
    And,
    Or,
    Xor,
}

/// Operations work on vectors where their operands are vectors.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Rvalue {
    Constant(i128, Type),
    Outside(ValueId),
    Param(u32),
    Index(Poly, Type),
    /// Evaluated with this many bits, then cut to 64.
    Wide(Poly, u32),
    Test(Cond),
    Iteration(LoopId),
    ErrnoAddress,
    ThreadCount,
    Int(IntOp, Type, Vec<Temp>),
    /// Without `keeps_flags`, the copy promises nothing about overflow.
    Copy {
        of: ValueId,
        operands: Vec<Temp>,
        keeps_flags: bool,
    },
    Root(ValueId, Temp),
    /// Adds to each 32-bit lane the products of the factors' fields. Two fields are signed; of four,
    /// those of the first factor are unsigned.
    Dot {
        sum: Temp,
        factors: [Temp; 2],
        fields: u32,
    },
    Reinterpret(Temp, Type),
    Select(Temp, Temp, Temp),
    Splat(Temp, u32),
    Vector(Vec<Temp>),
    Lane(Temp, u32),
    /// The lane whose number is the second operand.
    Pick(Temp, Temp),
    Insert(Temp, Temp, u32),
    Reverse(Temp),
    /// These lanes, of the two vectors in a row.
    Shuffle([Temp; 2], Vec<u32>),
    /// Each lane moves up by so many places.
    Shift(Temp, u32),
    /// The greatest lane, read as signed.
    Greatest(Temp),
    Logic(Logic, Temp, Temp),
    Compare(Comparison, Temp, Temp),
    Pointer(Address),
    /// Zero in the lanes that the mask leaves out.
    MaskedLoad(Address, Shape, Temp),
    One(Type),
    /// Whether no floating-point exception would stop the program.
    TrapsAreOff,
    Load(Address, Shape),
    /// A load from a packed panel, which does not change while a register tile runs.
    Panel(Address, Shape),
    Fetch(ValueId, Temp),
    /// As an integer, the pointer or the length that lies so many bytes into the table in a parameter.
    RowAddress(u32, Poly),
    /// Of so many lanes, those from the first number to the second, which both fit 32 bits.
    Between(Poly, Poly, u32),
    /// The same real, which the host may not look through.
    Fence(Temp),
    /// The same value, whose load the host may not merge with another.
    Freeze(Temp),
    /// Whether any lane is true.
    AnyLane(Temp),
    /// For a register that nothing will read.
    Zero(Type),
    /// A quiet one.
    NotANumber(Type),
    Get(Register),
}

#[derive(Clone, Debug, PartialEq)]
pub enum LoopKind {
    Outer,
    /// Left to the host's vectorizer; `parallel` vouches for the `independent` accesses.
    Inner {
        parallel: bool,
    },
    /// The loop of a register tile, to be unrolled this often.
    Unrolled(u32),
    /// Not to be vectorized or unrolled any further.
    Final,
    /// Iterations are handed out to threads if `worthwhile`; `thread` is each one's number.
    Threads {
        thread: u32,
        worthwhile: Cond,
    },
}

#[derive(Clone)]
pub enum Step {
    Define(Temp, Rvalue),
    Set(Register, Temp),
    /// With a mask, only the lanes in which it is true.
    Store {
        address: Address,
        value: Temp,
        mask: Option<Temp>,
    },
    /// Asks for the line to be cached; the address need not be valid.
    Prefetch(Address),
    /// Keeps the host from computing the steps of this branch ahead of its test.
    NoSpeculation,
    /// Sets a variable, which may be that of a running loop.
    Assign(u32, Poly),
    /// Sets a variable from a 64-bit integer.
    Take(u32, Temp),
    /// Both ends are included. The variable is left at the first value that did not run.
    For {
        var: u32,
        first: Poly,
        last: Poly,
        step: i128,
        kind: LoopKind,
        body: Vec<Step>,
    },
    If {
        test: Temp,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    /// Runs the body until it leaves `again` false.
    Repeat {
        body: Vec<Step>,
        again: Temp,
        kind: LoopKind,
    },
    /// In the guard: runs the original unless the value is true.
    Demand(Temp, Reason),
    /// What follows has the debug location of this instruction.
    Locate(ValueId),
    /// In the guard: gives a parameter its value.
    Bind(u32, Temp),
    /// In the guard: runs the original unless the condition, evaluated with this many bits, holds.
    Require {
        condition: Cond,
        bits: u32,
        reason: Reason,
    },
    /// In the guard: runs the original unless the spans lie apart.
    Separate(Vec<Span>, Reason),
    /// Ends the guard: allocates the heap block, or runs the original if that fails.
    Allocate(Poly),
}

/// One plan as steps.
#[derive(Clone)]
pub struct Version {
    /// A polyhedral plan's program, with the parameters and requirements that the steps have added.
    pub program: Option<Model>,
    pub purpose: String,
    /// What only this version needs, once it is chosen.
    pub guard: Vec<Step>,
    pub body: Vec<Step>,
    /// The values used after the region, as the body leaves them.
    pub results: Vec<(ValueId, Temp)>,
    /// The widest vector in bits.
    pub vector_bits: u32,
    /// Whether there are register tiles of scalars, whose rows should run without branches.
    pub jams: bool,
    /// The size of the heap block, if there is one.
    pub(super) heap_bytes: Option<Poly>,
}

/// How a call finds its version. The original loops have the number 0.
#[derive(Clone)]
pub struct Selector {
    /// The variables from 0 to this, as the guard leaves them, are the inputs of the routine.
    pub inputs: u32,
    /// In those variables.
    pub work: Poly,
    pub routine: Routine,
    /// Whether the clock may overrule the estimates.
    pub is_timed: bool,
}

#[derive(Clone)]
pub struct Code {
    /// Sends a small call to the original loops.
    pub threshold: Vec<Step>,
    pub guard: Vec<Step>,
    /// Without it, the first version runs.
    pub selector: Option<Selector>,
    /// The dear part of the guard, for the calls that have chosen a new version.
    pub separation: Vec<Step>,
    pub versions: Vec<Version>,
}

impl Version {
    /// Of a polyhedral plan.
    pub fn model(&self) -> &Model {
        self.program.as_ref().expect("a polyhedral plan")
    }
    pub fn walk<'s>(&'s self, visit: &mut dyn FnMut(&'s Step)) {
        self.guard.iter().chain(&self.body).for_each(|step| step.walk(visit));
    }
}

impl Code {
    /// The steps in front of all versions.
    pub fn common(&self) -> impl Iterator<Item = &Step> {
        self.threshold.iter().chain(&self.guard).chain(&self.separation)
    }

    /// Why the guard may run the original, in the order of its tests.
    pub fn reasons(&self) -> Vec<Reason> {
        let mut reasons = Vec::new();
        let mut steps = Vec::new();
        self.walk(&mut |step| steps.push(step));
        for step in steps {
            let reason = match step {
                Step::Require { reason, .. } => reason,
                Step::Separate(_, reason) | Step::Demand(_, reason) => reason,
                Step::Allocate(_) => &Reason::Memory,
                _ => continue,
            };
            if !reasons.contains(reason) {
                reasons.push(reason.clone());
            }
        }
        reasons
    }

    pub fn walk<'s>(&'s self, visit: &mut dyn FnMut(&'s Step)) {
        self.common().for_each(|step| step.walk(visit));
        self.versions.iter().for_each(|version| version.walk(visit));
    }
}

impl Step {
    /// Calls `visit` on this step and on each one inside it.
    pub fn walk<'s>(&'s self, visit: &mut dyn FnMut(&'s Step)) {
        visit(self);
        match self {
            Step::For { body, .. } | Step::Repeat { body, .. } => {
                body.iter().for_each(|step| step.walk(visit))
            }
            Step::If { then, otherwise, .. } => {
                then.iter().chain(otherwise).for_each(|step| step.walk(visit))
            }
            _ => {}
        }
    }

    /// The polynomials that the step itself evaluates, each with whether it must not overflow.
    pub fn polys(&self) -> Vec<(&Poly, bool)> {
        match self {
            Step::Define(
                _,
                Rvalue::Load(address, _)
                | Rvalue::Panel(address, _)
                | Rvalue::MaskedLoad(address, ..)
                | Rvalue::Pointer(address),
            )
            | Step::Store { address, .. }
            | Step::Prefetch(address) => match &address.base {
                Base::Pointer(base) => vec![(base, false), (&address.offset, false)],
                Base::Row { table, path } => {
                    path.iter().chain([table, &address.offset]).map(|own| (own, false)).collect()
                }
                _ => vec![(&address.offset, false)],
            },
            Step::Define(_, Rvalue::Index(value, _) | Rvalue::RowAddress(_, value)) => {
                vec![(value, false)]
            }
            Step::Define(_, Rvalue::Test(condition)) => {
                condition.polys().into_iter().map(|poly| (poly, true)).collect()
            }
            Step::Define(_, Rvalue::Between(first, last, _)) => vec![(first, true), (last, true)],
            Step::Assign(_, value) => vec![(value, true)],
            Step::For { first, last, kind, .. } => {
                let worthwhile = if let LoopKind::Threads { worthwhile, .. } = kind {
                    worthwhile.polys()
                } else {
                    Vec::new()
                };
                worthwhile
                    .into_iter()
                    .map(|poly| (poly, false))
                    .chain([(first, true), (last, true)])
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}
