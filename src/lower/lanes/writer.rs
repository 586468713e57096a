//! The list of steps that is being written, with the shapes of its values.

use super::walk::Walk;
use crate::int::Poly;
use crate::ir::{Comparison, Expr, ExprKind, IntOp, LoopId, Type, ValueId};
use crate::lanes::{Node, Plan, Symbol};
use crate::lower::{Address, Base, Logic, LoopKind, Register, Rvalue, Shape, Step, Temp};
use crate::target::Target;
use std::collections::{BTreeMap, HashMap};

/// What a register holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Phi(ValueId),
    /// A value that is read outside the branch or loop that computes it.
    Kept(ValueId),
    /// Whether a node runs, or in which lanes; for a header, whether its loop repeats.
    Reached(Node),
    Result(ValueId),
    /// Whether a guessed state has changed.
    Changed,
    /// What a forwarded load gets in so many steps.
    Queued(ValueId, u32),
    IsPacked(ValueId),
    /// Whether a pass has met the value.
    HasRun(ValueId),
    /// The last lane that has used a scratch group.
    LastLane(usize),
    Other(u32),
}

/// Where a group's widened cells lie in the heap block.
#[derive(Clone)]
pub struct Scratch {
    /// The bytes from the array's base to its first cell.
    pub low: Poly,
    pub cells: Poly,
    pub bytes: i128,
    pub start: Poly,
    /// A byte for each cell, which says how the rehearsal has met it.
    pub marks: Poly,
}

pub struct Writer<'p> {
    pub plan: &'p Plan<'p>,
    pub target: &'p Target,
    pub walk: Walk<'p>,
    /// The first iteration of the running block, and the lane that scalar code is at.
    pub first: u32,
    pub lane: u32,
    pub scratch: BTreeMap<usize, Scratch>,
    /// Where the panel of a load, or the buffer of a value of a wavefront, starts in the heap block.
    pub panels: BTreeMap<ValueId, Poly>,
    pub columns: BTreeMap<ValueId, Poly>,
    pub stack: BTreeMap<Option<ValueId>, (u32, u32)>,
    /// The bytes of the heap block that each thread has to itself.
    pub share: Poly,
    pub vector_bits: u32,
    pub(super) guard: super::guard::Progress,
    steps: Vec<Step>,
    shapes: Vec<Shape>,
    registers: HashMap<(Key, Shape), Register>,
    next_var: u32,
    next_key: u32,
}

pub fn scalar(ty: Type) -> Shape {
    Shape { ty, lanes: 1 }
}

impl<'p> Writer<'p> {
    pub fn new(plan: &'p Plan<'p>, target: &'p Target) -> Self {
        let first = plan.body.forms.first_free_var();
        let (scratch, panels, columns, stack, guard, steps, shapes, registers) = Default::default();
        Self {
            plan,
            target,
            walk: Walk::new(&plan.rehearsal, super::walk::Mode::Source, 1),
            first,
            lane: first + 1,
            scratch,
            panels,
            columns,
            stack,
            share: Poly::default(),
            vector_bits: 0,
            guard,
            steps,
            shapes,
            registers,
            next_var: first + 2,
            next_key: 0,
        }
    }

    pub fn push(&mut self, step: Step) {
        self.steps.push(step);
    }

    pub fn body(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Step> {
        let outer = std::mem::take(&mut self.steps);
        write(self);
        std::mem::replace(&mut self.steps, outer)
    }

    pub fn when(&mut self, test: Temp, write: impl FnOnce(&mut Self)) {
        let then = self.body(write);
        self.push(Step::If { test, then, otherwise: Vec::new() });
    }

    pub fn count(&mut self, var: u32, [first, last]: [Poly; 2], write: impl FnOnce(&mut Self)) {
        let body = self.body(write);
        self.push(Step::For { var, first, last, step: 1, kind: LoopKind::Final, body });
    }

    pub fn new_var(&mut self) -> u32 {
        self.next_var += 1;
        self.next_var - 1
    }

    pub fn new_key(&mut self) -> Key {
        self.next_key += 1;
        Key::Other(self.next_key)
    }

    pub fn counter(&self, of: LoopId) -> u32 {
        self.plan.body.forms.var(Symbol::Counter(of))
    }

    pub fn type_of(&self, value: ValueId) -> Type {
        self.plan.body.forms.flow.function.values[value].ty
    }

    pub fn shape(&self, temp: Temp) -> Shape {
        self.shapes[temp.0 as usize]
    }

    pub fn define(&mut self, rvalue: Rvalue, shape: Shape) -> Temp {
        let temp = Temp(self.shapes.len() as u32);
        if shape.lanes > 1 {
            let bits =
                (8 * shape.ty.bytes() * i128::from(shape.lanes)).min(8 * self.target.vector_bytes);
            self.vector_bits = self.vector_bits.max(bits as u32);
        }
        self.shapes.push(shape);
        self.push(Step::Define(temp, rvalue));
        temp
    }

    fn register(&mut self, key: Key, shape: Shape) -> Register {
        let index = self.registers.len() as u32;
        *self.registers.entry((key, shape)).or_insert(Register { index, shape })
    }

    pub fn get(&mut self, key: Key, shape: Shape) -> Temp {
        let register = self.register(key, shape);
        self.define(Rvalue::Get(register), shape)
    }

    pub fn set(&mut self, key: Key, temp: Temp) {
        let register = self.register(key, self.shape(temp));
        self.push(Step::Set(register, temp));
    }

    /// Leaves the other lanes as they are.
    pub fn set_where(&mut self, key: Key, mask: Option<Temp>, temp: Temp) {
        let mut new = temp;
        if let Some(mask) = mask.filter(|_| self.shape(temp).lanes > 1) {
            let old = self.get(key, self.shape(temp));
            new = self.select(mask, temp, old);
        }
        self.set(key, new);
    }

    pub fn constant(&mut self, value: i128, shape: Shape) -> Temp {
        let one = self.define(Rvalue::Constant(value, shape.ty), scalar(shape.ty));
        self.spread(one, shape.lanes)
    }

    pub fn index(&mut self, value: impl Into<Poly>) -> Temp {
        self.define(Rvalue::Index(value.into(), Type::INDEX), scalar(Type::INDEX))
    }

    /// A scalar in so many lanes; a vector as it is.
    pub fn spread(&mut self, temp: Temp, lanes: u32) -> Temp {
        match self.shape(temp) {
            Shape { ty, lanes: 1 } if lanes > 1 => {
                self.define(Rvalue::Splat(temp, lanes), Shape { ty, lanes })
            }
            _ => temp,
        }
    }

    pub fn alike<const N: usize>(&mut self, temps: [Temp; N]) -> [Temp; N] {
        let lanes = temps.iter().map(|&own| self.shape(own).lanes).max().unwrap_or(1);
        temps.map(|own| self.spread(own, lanes))
    }

    pub fn vector(&mut self, lanes: Vec<Temp>) -> Temp {
        let shape = Shape { ty: self.shape(lanes[0]).ty, lanes: lanes.len() as u32 };
        self.define(Rvalue::Vector(lanes), shape)
    }

    pub fn lane_of(&mut self, temp: Temp, lane: u32) -> Temp {
        match self.shape(temp) {
            Shape { lanes: 1, .. } => temp,
            Shape { ty, .. } => self.define(Rvalue::Lane(temp, lane), scalar(ty)),
        }
    }

    /// The lane whose number is known only at run time.
    pub fn pick(&mut self, temp: Temp, lane: Temp) -> Temp {
        match self.shape(temp) {
            Shape { lanes: 1, .. } => temp,
            Shape { ty, .. } => self.define(Rvalue::Pick(temp, lane), scalar(ty)),
        }
    }

    pub fn select(&mut self, test: Temp, then: Temp, otherwise: Temp) -> Temp {
        let [test, then, otherwise] = self.alike([test, then, otherwise]);
        self.define(Rvalue::Select(test, then, otherwise), self.shape(then))
    }

    pub fn logic(&mut self, op: Logic, a: Temp, b: Temp) -> Temp {
        let [a, b] = self.alike([a, b]);
        self.define(Rvalue::Logic(op, a, b), self.shape(a))
    }

    pub fn not(&mut self, test: Temp) -> Temp {
        let all = self.constant(-1, self.shape(test));
        self.logic(Logic::Xor, test, all)
    }

    /// The lanes that are in both; `None` is all of them.
    pub fn both(&mut self, a: Option<Temp>, b: Option<Temp>) -> Option<Temp> {
        match a.zip(b) {
            Some((a, b)) => Some(self.logic(Logic::And, a, b)),
            None => a.or(b),
        }
    }

    pub fn any(&mut self, mask: Temp) -> Temp {
        match self.shape(mask).lanes {
            1 => mask,
            _ => self.define(Rvalue::AnyLane(mask), scalar(Type::BOOL)),
        }
    }

    pub fn compare(&mut self, comparison: Comparison, a: Temp, b: Temp) -> Temp {
        let [a, b] = self.alike([a, b]);
        self.define(Rvalue::Compare(comparison, a, b), Shape { ty: Type::BOOL, ..self.shape(a) })
    }

    /// A real as an integer, and anything else as it is.
    pub fn bits(&mut self, temp: Temp) -> Temp {
        let Shape { ty: Type::Float { bytes, .. }, lanes } = self.shape(temp) else { return temp };
        let ty = Type::Int(8 * bytes);
        self.define(Rvalue::Reinterpret(temp, ty), Shape { ty, lanes })
    }

    pub fn freeze(&mut self, temp: Temp) -> Temp {
        self.define(Rvalue::Freeze(temp), self.shape(temp))
    }

    /// A pointer stays a scalar beside a vector of offsets.
    pub fn int(&mut self, op: IntOp, ty: Type, operands: &[Temp]) -> Temp {
        let lanes = operands.iter().map(|&own| self.shape(own).lanes).max().unwrap_or(1);
        let widened = |own: &mut Self, temp: Temp| match own.shape(temp).ty {
            Type::Pointer => temp,
            _ => own.spread(temp, lanes),
        };
        let operands = operands.iter().map(|&temp| widened(self, temp)).collect();
        self.define(Rvalue::Int(op, ty, operands), Shape { ty, lanes })
    }

    /// An integer or a pointer, cut or sign-extended.
    pub fn resize(&mut self, temp: Temp, ty: Type) -> Temp {
        match self.shape(temp).ty {
            own if own == ty => temp,
            Type::Pointer => self.int(IntOp::PointerToInt, ty, &[temp]),
            _ => self.int(IntOp::Extend { signed: true }, ty, &[temp]),
        }
    }

    /// Gives a variable the value, read as signed.
    pub fn take(&mut self, var: u32, temp: Temp) {
        let word = self.resize(temp, Type::INDEX);
        self.push(Step::Take(var, word));
    }

    /// `leaf` gives the values that scalar evolution does not see through.
    pub fn expr(&mut self, expr: &Expr, leaf: fn(&mut Self, ValueId) -> Temp) -> Temp {
        match &expr.kind {
            ExprKind::Constant(constant) => self.constant(*constant, scalar(expr.ty)),
            ExprKind::Value(value) => leaf(self, *value),
            ExprKind::Apply(op, all) => {
                let operands: Vec<_> = all.iter().map(|own| self.expr(own, leaf)).collect();
                self.int(*op, expr.ty, &operands)
            }
            ExprKind::Recurrence { over, .. } => {
                let iteration = match self.plan.body.forms.flow.loops().contains(over) {
                    true => self.index(Poly::var(self.counter(*over))),
                    false => self.define(Rvalue::Iteration(*over), scalar(Type::INDEX)),
                };
                self.recurrence(expr, iteration, leaf)
            }
        }
    }

    /// The value of a recurrence in some iterations of its loop.
    pub fn recurrence(
        &mut self,
        expr: &Expr,
        iteration: Temp,
        leaf: fn(&mut Self, ValueId) -> Temp,
    ) -> Temp {
        let ExprKind::Recurrence { start, step, .. } = &expr.kind else {
            unreachable!("a recurrence")
        };
        let operands = [self.resize(iteration, step.ty), self.expr(step, leaf)];
        let operands = [self.expr(start, leaf), self.int(IntOp::Mul, step.ty, &operands)];
        self.int(IntOp::Add, expr.ty, &operands)
    }

    pub fn load(&mut self, address: Address, shape: Shape) -> Temp {
        self.define(Rvalue::Load(address, shape), shape)
    }

    pub fn store(&mut self, address: Address, value: Temp) {
        self.push(Step::Store { address, value, mask: None });
    }

    /// An address in memory of the new code's own, which no group overlaps.
    pub fn own_address(&self, base: Base, offset: Poly, bytes: i128) -> Address {
        let class = self.plan.body.groups.len() as u32;
        Address { base, offset, bytes, align: bytes as u32, class, independent: false }
    }

    /// A stack area with a cell for each lane of the value; without one, where inactive lanes go.
    pub fn area(&mut self, value: Option<ValueId>) -> Base {
        let lanes = self.plan.estimate.stretches[0].lanes;
        let bytes = value.map_or(8, |own| self.type_of(own).bytes() as u32 * lanes);
        let next = self.stack.len() as u32;
        let (index, bytes) = *self.stack.entry(value).or_insert((next, bytes));
        Base::Stack { index, bytes, per_thread: true }
    }
}
