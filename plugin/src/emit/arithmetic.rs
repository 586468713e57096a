//! Polynomials, conditions and the model's own integer operations.

use super::steps::Emitter;
use crate::llvm::{Opcode, Predicate, Type, Value};
use orthant_core::int::{Atom, Cond, Monomial, Poly};
use orthant_core::ir::{Comparison, IntOp};

/// The newest variable in a term. Summing older terms first lets the host hoist them together.
pub fn age(monomial: &Monomial) -> Option<u32> {
    let newest = std::cell::Cell::new(None);
    for atom in monomial {
        atom.mentions(&|inner| {
            if let Atom::Var(var) = inner {
                newest.set(newest.get().max(Some(*var)));
            }
            false
        });
    }
    newest.get()
}

pub fn predicate(comparison: Comparison) -> Predicate {
    use Predicate::*;
    let (signed, [if_signed, if_unsigned]) = match comparison {
        Comparison::Equal => return LLVMIntEQ,
        Comparison::NotEqual => return LLVMIntNE,
        Comparison::Less { signed } => (signed, [LLVMIntSLT, LLVMIntULT]),
        Comparison::AtMost { signed } => (signed, [LLVMIntSLE, LLVMIntULE]),
        Comparison::Greater { signed } => (signed, [LLVMIntSGT, LLVMIntUGT]),
        Comparison::AtLeast { signed } => (signed, [LLVMIntSGE, LLVMIntUGE]),
    };
    if signed { if_signed } else { if_unsigned }
}

impl Emitter<'_> {
    /// A value that is known to fit 64 bits at every step.
    pub fn index(&mut self, value: &Poly) -> Value {
        self.exactly(value, 64)
    }

    pub fn exactly(&mut self, value: &Poly, bits: u32) -> Value {
        self.polynomial(value, self.builder.int(bits), true)
    }

    pub fn wrapping(&mut self, value: &Poly) -> Value {
        self.polynomial(value, self.builder.int(64), false)
    }

    fn polynomial(&mut self, value: &Poly, ty: Type, exact: bool) -> Value {
        let mut terms: Vec<_> = value.terms().collect();
        terms.sort_by_key(|(monomial, _)| age(monomial));
        let join = |own: &Self, opcode, so_far: Option<Value>, next| match so_far {
            Some(so_far) if exact => Some(own.builder.exact(opcode, so_far, next)),
            Some(so_far) => Some(own.builder.binary(opcode, so_far, next)),
            None => Some(next),
        };
        let mut sum = None;
        for (monomial, coefficient) in terms {
            let mut product =
                (coefficient != 1 || monomial.is_empty()).then(|| ty.constant(coefficient));
            for atom in monomial {
                let factor = self.atom(atom, ty);
                product = join(self, Opcode::LLVMMul, product, factor);
            }
            sum = join(self, Opcode::LLVMAdd, sum, product.expect("a term has a factor"));
        }
        sum.unwrap_or(ty.zero())
    }

    fn atom(&mut self, atom: &Atom, ty: Type) -> Value {
        let mut inner = |value: &Poly| self.polynomial(value, ty, false);
        match atom {
            Atom::Param(index) => {
                let (builder, mut value) = (&self.builder, self.nest.params.borrow()[index]);
                if value.ty().is_plain_pointer() {
                    value = builder.cast(Opcode::LLVMPtrToInt, value, builder.int(64));
                }
                builder.resize(value, ty, true)
            }
            Atom::Var(var) => {
                let value = self.get(*var);
                self.builder.resize(value, ty, true)
            }
            Atom::Floor(dividend, divisor) => {
                let dividend = inner(dividend);
                self.floor(dividend, *divisor)
            }
            Atom::Min(all) | Atom::Max(all) => {
                let name = if matches!(atom, Atom::Min(_)) { "llvm.smin" } else { "llvm.smax" };
                let values: Vec<_> = all.iter().map(inner).collect();
                values
                    .into_iter()
                    .reduce(|a, b| self.builder.intrinsic(name, &[ty], &[a, b]))
                    .expect("operands")
            }
            Atom::Select(select) => {
                let (then, otherwise) = (inner(&select.1), inner(&select.2));
                let test = self.condition(&select.0, ty.bits());
                self.builder.select(test, then, otherwise)
            }
            Atom::Iter(_) => unreachable!("lowering replaces the iterators"),
        }
    }

    fn floor(&self, dividend: Value, divisor: i128) -> Value {
        let (builder, ty) = (&self.builder, dividend.ty());
        if divisor.count_ones() == 1 {
            return builder.binary(Opcode::LLVMAShr, dividend, ty.constant(divisor.ilog2().into()));
        }
        // For negative x, floor(x / d) is the complement of (the complement of x) / d.
        let sign = builder.binary(Opcode::LLVMAShr, dividend, ty.constant((ty.bits() - 1).into()));
        let quotient = self.quotient(builder.binary(Opcode::LLVMXor, dividend, sign), divisor);
        builder.binary(Opcode::LLVMXor, quotient, sign)
    }

    /// Of a value that is not negative. Past 64 bits a division would call the compiler's run-time
    /// library, which a program need not link, so the value is multiplied by the reciprocal.
    fn quotient(&self, dividend: Value, divisor: i128) -> Value {
        let (builder, ty) = (&self.builder, dividend.ty());
        if ty.bits() <= 64 {
            return builder.binary(Opcode::LLVMUDiv, dividend, ty.constant(divisor));
        }
        let (wide, shift) = (builder.int(2 * ty.bits() + 128), ty.bits() + divisor.ilog2() + 1);
        let (shift, one) = (wide.constant(shift.into()), wide.constant(1));
        let scale = builder.binary(Opcode::LLVMShl, one, shift);
        let reciprocal = builder.binary(
            Opcode::LLVMAdd,
            builder.binary(Opcode::LLVMUDiv, scale, wide.constant(divisor)),
            one,
        );
        let product =
            builder.binary(Opcode::LLVMMul, builder.resize(dividend, wide, false), reciprocal);
        builder.resize(builder.binary(Opcode::LLVMLShr, product, shift), ty, false)
    }

    pub fn condition(&mut self, condition: &Cond, bits: u32) -> Value {
        let ty = self.builder.int(bits);
        let (predicate, value) = match condition {
            Cond::NonNegative(value) => (Predicate::LLVMIntSGE, value),
            Cond::Zero(value) => (Predicate::LLVMIntEQ, value),
            Cond::NonZero(value) => (Predicate::LLVMIntNE, value),
            Cond::All(parts) | Cond::Any(parts) => {
                let all = matches!(condition, Cond::All(_));
                let parts: Vec<_> = parts.iter().map(|part| self.condition(part, bits)).collect();
                let join = |a, b| {
                    self.builder.binary(if all { Opcode::LLVMAnd } else { Opcode::LLVMOr }, a, b)
                };
                return parts
                    .into_iter()
                    .reduce(join)
                    .unwrap_or(self.builder.int(1).constant(all.into()));
            }
        };
        let positive: Poly = value
            .terms()
            .map(|(monomial, coefficient)| Poly::term(monomial.clone(), coefficient.max(0)))
            .sum();
        let (left, right) = (
            self.polynomial(&positive, ty, false),
            self.polynomial(&(positive - value), ty, false),
        );
        self.builder.compare(predicate, left, right)
    }

    /// The mask of the lanes whose numbers lie between the ends.
    pub fn between(&mut self, ends: [&Poly; 2], lanes: u32) -> Value {
        let (ends, builder, int) =
            (ends.map(|end| self.index(end)), &self.builder, self.builder.int(32));
        let [first, last] = ends.map(|end| builder.splat(builder.resize(end, int, true), lanes));
        let numbers =
            builder.vector(&(0..lanes).map(|lane| int.constant(lane.into())).collect::<Vec<_>>());
        let [from, to] = [(first, numbers), (numbers, last)]
            .map(|(a, b)| builder.compare(Predicate::LLVMIntSLE, a, b));
        builder.binary(Opcode::LLVMAnd, from, to)
    }

    /// With x86's instructions, which the target has promised.
    pub fn dot(&self, sum: Value, [a, b]: [Value; 2], fields: u32) -> Value {
        let (builder, bits) = (&self.builder, 32 * sum.ty().lanes());
        if fields == 4 || self.nest.target.dot_steps == 4 {
            let kind = if fields == 4 { "busd" } else { "wssd" };
            return builder.on_bits(&format!("llvm.x86.avx512.vpdp{kind}.{bits}"), &[sum, a, b]);
        }
        let name = match bits {
            128 => "llvm.x86.sse2.pmadd.wd",
            256 => "llvm.x86.avx2.pmadd.wd",
            _ => "llvm.x86.avx512.pmaddw.d.512",
        };
        builder.binary(Opcode::LLVMAdd, sum, builder.on_bits(name, &[a, b]))
    }

    pub fn integer_operation(&self, op: IntOp, ty: Type, operands: &[Value]) -> Value {
        let builder = &self.builder;
        let fold = |join: &dyn Fn(Value, Value) -> Value| {
            operands.iter().copied().reduce(join).expect("operands")
        };
        let pick =
            |signed: bool, if_signed, if_unsigned| if signed { if_signed } else { if_unsigned };
        match op {
            IntOp::Add => {
                fold(&|a, b| match (a.ty().is_plain_pointer(), b.ty().is_plain_pointer()) {
                    (true, _) => builder.offset(a, b),
                    (_, true) => builder.offset(b, a),
                    _ => builder.binary(Opcode::LLVMAdd, a, b),
                })
            }
            IntOp::Mul => fold(&|a, b| builder.binary(Opcode::LLVMMul, a, b)),
            IntOp::Min { signed } => fold(&|a, b| {
                builder.intrinsic(if signed { "llvm.smin" } else { "llvm.umin" }, &[ty], &[a, b])
            }),
            IntOp::Max { signed } => fold(&|a, b| {
                builder.intrinsic(if signed { "llvm.smax" } else { "llvm.umax" }, &[ty], &[a, b])
            }),
            IntOp::Extend { signed } => builder.resize(operands[0], ty, signed),
            IntOp::Truncate => builder.resize(operands[0], ty, false),
            IntOp::PointerToInt => builder.cast(Opcode::LLVMPtrToInt, operands[0], ty),
            IntOp::Equal => builder.compare(Predicate::LLVMIntEQ, operands[0], operands[1]),
            IntOp::Divide { signed } | IntOp::Remainder { signed } => {
                let (dividend, divisor) =
                    (builder.freeze(operands[0]), builder.freeze(operands[1]));
                let is = |value, constant| {
                    builder.compare(Predicate::LLVMIntEQ, value, ty.constant(constant))
                };
                let mut traps = is(divisor, 0);
                if signed {
                    let least = builder.binary(
                        Opcode::LLVMShl,
                        ty.constant(1),
                        ty.constant((ty.bits() - 1).into()),
                    );
                    let overflows = builder.binary(
                        Opcode::LLVMAnd,
                        is(divisor, -1),
                        builder.compare(Predicate::LLVMIntEQ, dividend, least),
                    );
                    traps = builder.binary(Opcode::LLVMOr, traps, overflows);
                }
                let opcode = match op {
                    IntOp::Divide { .. } => pick(signed, Opcode::LLVMSDiv, Opcode::LLVMUDiv),
                    _ => pick(signed, Opcode::LLVMSRem, Opcode::LLVMURem),
                };
                builder.binary(opcode, dividend, builder.select(traps, ty.constant(1), divisor))
            }
        }
    }
}
