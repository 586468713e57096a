//! Single instructions, as scalars or in lanes.

use super::walk::Mode;
use super::writer::{Key, Writer, scalar};
use crate::int::Poly;
use crate::ir::{Comparison, IntOp, Kind, Op, Type, ValueId};
use crate::lower::{Rvalue, Shape, Temp};

impl Writer<'_> {
    /// `None` for an instruction without a value.
    pub fn instruction(&mut self, value: ValueId) -> Option<Temp> {
        let (forms, mode) = (&self.plan.body.forms, self.walk.mode);
        let own = &forms.flow.function.values[value];
        let is_formed = matches!(mode, Mode::Lanes | Mode::Rehearse);
        match own.kind {
            Kind::Phi(_) if forms.steady.contains_key(&value) => Some(self.steady(value)),
            Kind::Phi(_) if forms.counters.contains(&value) => Some(self.counted(value)),
            Kind::Phi(_) => Some(self.get(Key::Phi(value), self.shape_of(value))),
            Kind::Load { .. } | Kind::Store { .. } | Kind::Fill | Kind::Copy { .. }
                if is_formed =>
            {
                self.access(value)
            }
            Kind::SetsErrno { .. } if is_formed => {
                let operand = self.value(own.operands[0]);
                let operand = self.harmless(operand);
                Some(self.define(Rvalue::Root(value, operand), self.shape(operand)))
            }
            _ => {
                let operands: Vec<_> = own.operands.iter().map(|&own| self.value(own)).collect();
                self.hold_against_writes(value, &operands);
                let is_scalar = operands.iter().all(|&own| self.shape(own).lanes == 1);
                let copy = if is_scalar {
                    self.copy(value, operands)
                } else {
                    self.widened(value, operands)
                };
                (!forms.flow.function.writes(value)).then_some(copy)
            }
        }
    }

    /// The number of the iteration in each lane, from that of the block.
    pub fn lane_numbers(&mut self) -> Temp {
        let numbers = (0..self.walk.lanes).map(|lane| self.index(self.lane_number(lane))).collect();
        self.vector(numbers)
    }

    pub fn lane_number(&self, lane: u32) -> Poly {
        self.walk
            .tail
            .as_ref()
            .map_or(i128::from(lane).into(), |tail| Poly::var(tail.numbers[lane as usize]))
    }

    /// A PHI of the root that advances evenly, or trails a value that does.
    fn counted(&mut self, phi: ValueId) -> Temp {
        let (forms, root) = (&self.plan.body.forms, self.plan.body.forms.flow.root);
        let mut iteration = self.index(Poly::var(self.counter(root)));
        if self.walk.lanes > 1 {
            let operands = [iteration, self.lane_numbers()];
            iteration = self.int(IntOp::Add, Type::INDEX, &operands);
        }
        if let Some(expr) = forms.advance(phi) {
            return self.recurrence(&expr, iteration, Self::value);
        }
        let [start, _] = forms.flow.ends(phi).expect("a PHI of the root");
        let (start, zero) = (self.value(start), self.constant(0, scalar(Type::INDEX)));
        let operands = [iteration, self.constant(-1, scalar(Type::INDEX))];
        let before = self.int(IntOp::Add, Type::INDEX, &operands);
        let later = self.recurrence(&forms.trailed(phi).expect("a counter"), before, Self::value);
        let is_first = self.compare(Comparison::Equal, iteration, zero);
        self.select(is_first, start, later)
    }

    /// The guard may run an instruction where the source does not, and then looks at the result.
    pub fn copy(&mut self, of: ValueId, operands: Vec<Temp>) -> Temp {
        let lanes = operands.iter().map(|&own| self.shape(own).lanes).max().unwrap_or(1);
        let keeps_flags = matches!(self.walk.mode, Mode::Lanes | Mode::Source);
        self.define(
            Rvalue::Copy { of, operands, keeps_flags },
            Shape { ty: self.type_of(of), lanes },
        )
    }

    /// A real with 1 in the inactive lanes, which then raise no exception in a division or a root.
    fn harmless(&mut self, real: Temp) -> Temp {
        match (self.walk.mask, self.shape(real)) {
            (Some(mask), Shape { ty: ty @ Type::Float { .. }, lanes: 2.. }) => {
                let one = self.define(Rvalue::One(ty), scalar(ty));
                self.select(mask, real, one)
            }
            _ => real,
        }
    }

    fn widened(&mut self, value: ValueId, mut operands: Vec<Temp>) -> Temp {
        let (forms, lanes) = (&self.plan.body.forms, self.walk.lanes);
        let Kind::Pure { op, widens, speculatable } = forms.flow.function.values[value].kind else {
            unreachable!("all else is serial")
        };
        let is_masked = self.walk.mask.is_some() || self.plan.split.serial_values.contains(&value);
        let are_numbers =
            operands.iter().all(|&own| !matches!(self.shape(own).ty, Type::Other { .. }));
        match op {
            _ if forms.host.is_offset(value) => self.copy(value, operands),
            Op::Int(op @ (IntOp::Divide { .. } | IntOp::Remainder { .. }))
                if is_masked && !speculatable =>
            {
                self.int(op, self.type_of(value), &operands)
            }
            _ if widens && are_numbers && (speculatable || !is_masked) => {
                for operand in &mut operands {
                    *operand = self.spread(*operand, lanes);
                    if matches!(op, Op::FloatDivide | Op::Call { .. }) {
                        *operand = self.harmless(*operand);
                    }
                }
                self.copy(value, operands)
            }
            _ => {
                let each =
                    (0..lanes).map(|lane| self.in_one_lane(value, &operands, lane)).collect();
                self.vector(each)
            }
        }
    }

    fn in_one_lane(&mut self, value: ValueId, operands: &[Temp], lane: u32) -> Temp {
        let operands = operands.iter().map(|&own| self.lane_of(own, lane)).collect();
        let Some(mask) = self.walk.mask else { return self.copy(value, operands) };
        let (key, ty, is_active) = (self.new_key(), self.type_of(value), self.lane_of(mask, lane));
        let zero = self.define(Rvalue::Zero(ty), scalar(ty));
        self.set(key, zero);
        self.when(is_active, |own| {
            let result = own.copy(value, operands);
            own.set(key, result);
        });
        self.get(key, scalar(ty))
    }
}
