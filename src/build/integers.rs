//! Machine integers as polynomials.
//!
//! A polynomial equals its machine value modulo 2^bits, which sums, products and truncations
//! preserve. Only where the value itself matters (an extension, a comparison, a division) does it
//! have to lie in the type's range; wrap flags prove that, or else the guard checks it.

use super::steps::source_of;
use super::walker::{Demand, Walker};
use crate::int::{Atom, Cond, Poly};
use crate::ir::{Expr, ExprKind, Graph, IntOp, Kind, Op, SiteId, Type, ValueId};
use crate::isl::spend;
use crate::model::{Node, Reason};
use crate::refusal::{Cause, Result};
use std::rc::Rc;

/// Below this width, wrapping is likely to be meant and is modelled exactly.
pub const NARROW_BITS: u32 = 16;
/// Larger factors belong to hashes, not to subscripts.
const LARGEST_FACTOR: i128 = 1 << 40;
/// Each exact minimum or maximum of parameters can double the pieces of a domain.
const EXACT_EXTREMES: usize = 1;

#[derive(Clone, Debug)]
pub struct Integer {
    pub poly: Poly,
    pub bits: u32,
    /// The polynomial is the value read as signed, not just congruent to it.
    pub exact: bool,
}

/// The representative of `value` modulo 2^bits in the signed or the unsigned range.
pub fn wrapped(value: &Poly, bits: u32, signed: bool) -> Poly {
    // A widened truth value stays a choice between constants.
    if let [(monomial, _)] = value.without_constant().terms().collect::<Vec<_>>()[..]
        && let [atom @ Atom::Select(select)] = &monomial[..]
        && select.1.as_constant().and(select.2.as_constant()).is_some()
    {
        let arm = |own: &Poly| wrapped(&value.with(atom, own), bits, signed);
        return Poly::select(select.0.clone(), arm(&select.1), arm(&select.2));
    }
    let bias = if signed { 1 << (bits - 1) } else { 0 };
    (value.clone() + bias).modulo(1 << bits) - bias
}

/// The quotient rounded toward zero.
pub fn truncating_quotient(dividend: &Poly, divisor: i128) -> Poly {
    let (positive, negative) =
        (dividend.floor(divisor.abs()), -(-dividend.clone()).floor(divisor.abs()));
    Poly::select(Cond::non_negative(dividend.clone()), positive, negative) * divisor.signum()
}

impl Walker<'_> {
    pub fn integer(&mut self, value: ValueId, site: SiteId) -> Result<Integer> {
        self.integer_of(&self.evolution(value, site), site)
    }

    pub fn integer_of(&mut self, expr: &Expr, site: SiteId) -> Result<Integer> {
        spend(1)?;
        let bits = expr.ty.bits().ok_or(Cause::NotAffine)?;
        let (poly, exact) = match &expr.kind {
            ExprKind::Constant(constant) => (Poly::from(*constant), true),
            ExprKind::Value(value) if self.is_invariant(*value) => return self.opaque(expr),
            ExprKind::Value(value) => return self.instruction(*value, site),
            ExprKind::Recurrence { start, step, over } => {
                let (start, step) = (self.integer_of(start, site)?, self.integer_of(step, site)?);
                (
                    start.poly + step.poly * self.iteration(*over),
                    expr.no_signed_wrap && start.exact && step.exact,
                )
            }
            ExprKind::Apply(op, operands) => {
                if self.is_invariant_expr(expr) && !self.sees_through(*op, expr, &operands[0])? {
                    return self.opaque(expr);
                }
                if (*op, bits) == (IntOp::Truncate, 1) {
                    return Ok(Integer {
                        poly: self.parity(&operands[0], site)?,
                        bits,
                        exact: false,
                    });
                }
                let operands = self.operands_of(*op, operands, site)?;
                self.apply(*op, &operands, expr.no_signed_wrap, site)?
            }
        };
        let tame = |(monomial, factor): (&Vec<Atom>, i128)| {
            factor.abs() <= if monomial.is_empty() { 1 << 64 } else { LARGEST_FACTOR }
        };
        match poly.terms().all(tame) && poly.terms().count() <= 64 {
            true => Ok(Integer { poly, bits, exact }),
            false if self.is_invariant_expr(expr) => self.opaque(expr),
            false => Err(Cause::NotAffine.into()),
        }
    }

    /// A polynomial with the same lowest bit, in which an exclusive or is a sum.
    fn parity(&mut self, expr: &Expr, site: SiteId) -> Result<Poly> {
        if let ExprKind::Value(id) = expr.kind
            && let value = &self.function.values[id]
            && matches!(value.kind, Kind::Pure { op: Op::Xor, .. })
            && let Some(own) = self.graph.place(id).map(|place| place.site)
            && self.graph.common_depth(own, site) == self.graph.depth(own)
        {
            spend(1)?;
            return value
                .operands
                .iter()
                .map(|&own| self.parity(&self.evolution(own, site), site))
                .sum();
        }
        Ok(self.integer_of(expr, site)?.poly)
    }

    /// ScalarEvolution writes `x % n` with `x / n * n`, which is affine only as one operand.
    fn operands_of(
        &mut self,
        op: IntOp,
        operands: &[Rc<Expr>],
        site: SiteId,
    ) -> Result<Vec<Integer>> {
        let (mut left, mut found) = (operands.to_vec(), Vec::new());
        for operand in operands.iter().filter(|_| op == IntOp::Mul) {
            if let ExprKind::Apply(IntOp::Divide { signed }, parts) = &operand.kind
                && !matches!(parts[1].kind, ExprKind::Constant(_))
                && !self.is_invariant_expr(operand)
                && let Some(divisor) = left.iter().position(|each| *each == parts[1])
                && left.contains(operand)
            {
                left.remove(divisor);
                left.remove(left.iter().position(|each| each == operand).ok_or(Cause::NotAffine)?);
                let parts = self.operands_of(IntOp::Add, parts, site)?;
                let (rest, _) =
                    self.apply(IntOp::Remainder { signed: *signed }, &parts, false, site)?;
                found.push(Integer {
                    poly: parts[0].poly.clone() - rest,
                    exact: false,
                    ..parts[0]
                });
            }
        }
        for operand in left {
            found.push(self.integer_of(&operand, site)?);
        }
        Ok(found)
    }

    /// The remainder of a neighbour's position by the size of a periodic grid, as in `(i + 1) % n`
    /// and `(i + d + n) % n`. The guard shows that it wraps at most once either way.
    fn periodic(&mut self, dividend: &Poly, size: &Poly, site: SiteId) -> Result<Poly> {
        let terms = |poly: &Poly| poly.without_constant().terms().count();
        let is_lifted = terms(&(dividend.clone() - size)) < terms(dividend);
        let position = if is_lifted { dividend.clone() - size } else { dividend.clone() };
        let steps_by_one = position.without_constant().terms().all(|(_, factor)| factor.abs() == 1);
        // A plain `i % n` is a ring or a repeated pattern, which wraps many times.
        let is_neighbour = steps_by_one && (is_lifted || position.as_atom().is_none());
        if !(is_neighbour && dividend.is_affine() && size.is_affine()) || size.varies() {
            return Err(Cause::NotAffine.into());
        }
        let range = [
            Cond::at_most(0, dividend),
            Cond::less(&position, size.clone() * 2),
            Cond::less(0, size),
        ];
        self.demand(site, Demand::Holds(Cond::all(range)), Reason::WrapsOnce);
        let after =
            Poly::select(Cond::less(&position, size), position.clone(), position.clone() - size);
        Ok(Poly::select(
            Cond::any([Cond::at_most(0, &position), (!is_lifted).into()]),
            after,
            position + size,
        ))
    }

    /// Whether an operation on invariant operands is modelled, rather than taken as a parameter.
    fn sees_through(&mut self, op: IntOp, expr: &Expr, first: &Expr) -> Result<bool> {
        Ok(match op {
            IntOp::Add | IntOp::Mul | IntOp::PointerToInt => true,
            IntOp::Extend { .. } => first.ty.bits() >= Some(32),
            IntOp::Truncate => {
                matches!(&first.kind, ExprKind::Apply(IntOp::Extend { .. }, narrow) if narrow[0].ty.bits() <= expr.ty.bits())
            }
            IntOp::Min { .. } | IntOp::Max { .. } => {
                let node = self.invariant_expr(expr)?;
                let ExprKind::Apply(_, operands) = &expr.kind else { unreachable!() };
                let plain =
                    operands.iter().all(|operand| !matches!(operand.kind, ExprKind::Apply(..)));
                if plain && self.exact_extremes.len() < EXACT_EXTREMES {
                    self.exact_extremes.push(node);
                }
                self.exact_extremes.contains(&node)
            }
            _ => false,
        })
    }

    /// An invariant expression as one parameter.
    pub fn opaque(&mut self, expr: &Expr) -> Result<Integer> {
        let node = self.invariant_expr(expr)?;
        let poly = match self.model.nodes[node] {
            Node::Constant(constant, _) => constant.into(),
            Node::Param(index) => self.model.bounded(index),
            _ => {
                let name = self.describe(&self.model, node);
                let index = self.model.param(node, expr.ty, |_| name);
                self.model.bounded(index)
            }
        };
        let poly = self.as_guessed(poly);
        Ok(Integer { poly, bits: expr.ty.bits().ok_or(Cause::NotAffine)?, exact: true })
    }

    fn as_guessed(&mut self, poly: Poly) -> Poly {
        let Some(&Atom::Param(index)) = poly.as_atom() else { return poly };
        let Some(&usual) = source_of(&self.model, index).and_then(|value| self.guesses.get(&value))
        else {
            return poly;
        };
        self.demand(Graph::ENTRY, Demand::Holds(Cond::zero(poly - usual)), Reason::UsualSteps);
        usual.into()
    }

    fn apply(
        &mut self,
        op: IntOp,
        operands: &[Integer],
        no_signed_wrap: bool,
        site: SiteId,
    ) -> Result<(Poly, bool)> {
        let mut polys = operands.iter().map(|operand| operand.poly.clone());
        let exact = no_signed_wrap && operands.iter().all(|operand| operand.exact);
        let mut values =
            |signed| operands.iter().map(|each| self.value(each, signed, site)).collect::<Vec<_>>();
        Ok(match op {
            IntOp::Add => (polys.sum(), exact),
            IntOp::Mul => {
                let large =
                    |poly: &Poly| poly.terms().any(|(_, factor)| factor.abs() > LARGEST_FACTOR);
                let product = polys.try_fold(Poly::from(1), |product, factor| {
                    (!large(&product)).then(|| product * factor)
                });
                (product.ok_or(Cause::NotAffine)?, exact)
            }
            IntOp::PointerToInt | IntOp::Truncate => (operands[0].poly.clone(), false),
            IntOp::Equal => return Err(Cause::NotAffine.into()),
            IntOp::Extend { signed } => (values(signed).remove(0), true),
            IntOp::Min { signed } => (Poly::min(values(signed)), signed),
            IntOp::Max { signed } => (Poly::max(values(signed)), signed),
            IntOp::Divide { signed } | IntOp::Remainder { signed } => {
                let [dividend, divisor] = &values(signed)[..] else {
                    return Err(Cause::NotAffine.into());
                };
                if matches!(op, IntOp::Remainder { .. }) && divisor.as_constant().is_none() {
                    return Ok((self.periodic(dividend, divisor, site)?, signed));
                }
                let divisor = divisor
                    .as_constant()
                    .filter(|divisor| (1..=LARGEST_FACTOR).contains(&divisor.abs()));
                let divisor = divisor.ok_or(Cause::NotAffine)?;
                let quotient = match signed && dividend.is_affine() {
                    true => truncating_quotient(dividend, divisor),
                    false => self.quotient(dividend, divisor)?,
                };
                match op {
                    IntOp::Divide { .. } => (quotient, signed || divisor > 1),
                    // One atom, so that delinearization keeps it in one subscript.
                    _ if signed && dividend.is_affine() => {
                        let [positive, negative] = [1, -1]
                            .map(|sign| (dividend.clone() * sign).modulo(divisor.abs()) * sign);
                        (
                            Poly::select(Cond::non_negative(dividend.clone()), positive, negative),
                            true,
                        )
                    }
                    _ => (dividend.clone() - quotient * divisor, signed),
                }
            }
        })
    }

    /// The quotient rounded down. A sum of multiples of strides is divided stride by stride, under
    /// the requirement that each stride is divisible: Fortran counts its strides in bytes.
    fn quotient(&mut self, dividend: &Poly, divisor: i128) -> Result<Poly> {
        if dividend.is_affine() {
            return Ok(dividend.floor(divisor));
        }
        let mut dividend = dividend.clone();
        while let Some(monomial) =
            dividend.clone().terms().find(|(m, c)| m.len() > 1 && c % divisor != 0).map(|(m, _)| m)
        {
            let Atom::Param(stride) = monomial[0] else { return Err(Cause::NotAffine.into()) };
            let (whole, part) = (
                Poly::param(stride),
                self.model.abbreviate(Poly::param(stride).floor(divisor.abs())),
            );
            let Some(&Atom::Param(index)) = part.as_atom() else {
                return Err(Cause::NotAffine.into());
            };
            let scaled = self.model.bounded(index) * divisor.abs();
            // Every subscript is rewritten with it, so it must hold even where this site never runs.
            self.demand(
                Graph::ENTRY,
                Demand::Holds(Cond::zero(whole - &scaled)),
                Reason::Divisible,
            );
            self.multiples.push((stride, index, divisor.abs()));
            dividend = dividend.with(&Atom::Param(stride), &scaled);
        }
        match dividend.content() % divisor {
            0 => Ok(dividend.floor(divisor.abs()) * divisor.signum()),
            _ => Err(Cause::NotAffine.into()),
        }
    }

    /// The value of `integer`, read as signed or as unsigned.
    pub fn value(&mut self, integer: &Integer, signed: bool, site: SiteId) -> Poly {
        let (mut poly, bits) = (self.model.without_addresses(&integer.poly), integer.bits);
        if signed && integer.exact {
            return poly;
        } else if poly.as_constant().is_some() || (bits < NARROW_BITS && poly.is_affine()) {
            return wrapped(&poly, bits, signed);
        }
        let half = 1 << (bits - 1);
        if !integer.exact {
            // The host may subtract 1 by adding 2^32 - 1 in a wider type.
            poly = poly.without_constant() + wrapped(&poly.constant().into(), bits, true);
        }
        if !signed {
            self.demand(site, Demand::Holds(Cond::non_negative(poly.clone())), Reason::NonNegative);
        }
        if !integer.exact {
            self.demand_within(
                &poly,
                signed.then_some(-half),
                if signed { half - 1 } else { 2 * half - 1 },
                site,
            );
        }
        poly
    }

    /// A value that varies in the region and that ScalarEvolution does not see through.
    fn instruction(&mut self, id: ValueId, site: SiteId) -> Result<Integer> {
        let value = &self.function.values[id];
        let bits = value.ty.bits().ok_or(Cause::NotAffine)?;
        let defined = self.graph.place(id).expect("a varying value is in the region").site;
        let op = match value.kind {
            _ if self.assumed.is_some_and(|(test, _)| test == id) => Op::Other,
            Kind::Phi(_) => return self.phi(id, site),
            _ if self.graph.common_depth(defined, site) < self.graph.depth(defined) => {
                return Err(Cause::NotAffine.into());
            }
            Kind::Pure { op, .. } => op,
            Kind::Load { .. } => {
                let param = self.row_length(id, defined)?;
                return Ok(Integer { poly: self.model.bounded(param), bits, exact: true });
            }
            _ => return Err(Cause::NotAffine.into()),
        };
        let operand =
            |walker: &mut Self, position: usize| walker.integer(value.operands[position], site);
        let (poly, exact) = match op {
            _ if value.ty == Type::BOOL => {
                (Poly::select(self.condition(id, site)?, (-1).into(), 0.into()), true)
            }
            // Flags say that an overflow gives poison, and `freeze` is there to make poison harmless.
            Op::Freeze => (operand(self, 0)?.poly, false),
            Op::Sub => (operand(self, 0)?.poly - operand(self, 1)?.poly, false),
            Op::Int(op) => {
                let operands = (0..value.operands.len()).map(|position| operand(self, position));
                let operands = operands.collect::<Result<Vec<_>>>()?;
                self.apply(op, &operands, false, site)?
            }
            Op::ShiftRight => {
                let amount =
                    operand(self, 1)?.poly.as_constant().filter(|amount| (0..40).contains(amount));
                let shifted = operand(self, 0)?;
                let shifted = self.value(&shifted, true, site);
                (self.quotient(&shifted, 1 << amount.ok_or(Cause::NotAffine)?)?, true)
            }
            Op::Select if self.assumed.is_some_and(|(test, _)| test == value.operands[0]) => {
                let holds = self.assumed.is_some_and(|(_, truth)| truth);
                (operand(self, if holds { 1 } else { 2 })?.poly, false)
            }
            Op::Select if value.ty != Type::Pointer => {
                // The arm that is not taken may be poison, so its flags prove nothing.
                let test = self.condition(value.operands[0], site)?;
                (Poly::select(test, operand(self, 1)?.poly, operand(self, 2)?.poly), false)
            }
            _ => return Err(Cause::NotAffine.into()),
        };
        Ok(Integer { poly, bits, exact })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isl::Context;

    /// Whether isl finds `function(x) = expected`.
    fn isl_agrees(function: &Poly, x: i128, expected: i128) -> bool {
        let at_x =
            Cond::all([Cond::zero(Poly::iter(0) - x), Cond::zero(function.clone() - expected)]);
        !at_x.to_isl(1).is_empty().unwrap()
    }

    #[test]
    fn division_truncates_for_every_8_bit_pair() {
        let _context = Context::new(u64::MAX);
        for divisor in (-128..128).filter(|&divisor| divisor != 0) {
            let quotient = truncating_quotient(&Poly::iter(0), divisor);
            for x in -128..128 {
                assert_eq!(quotient.at(&[x.into()]).as_constant(), Some(x / divisor));
                assert!(divisor.abs() > 8 || isl_agrees(&quotient, x, x / divisor));
            }
        }
    }

    #[test]
    fn wrapping_matches_casts_from_4_to_8_bits() {
        let _context = Context::new(u64::MAX);
        for bits in 4..=8 {
            for x in -300_i128..300 {
                let signed = (x << (128 - bits)) >> (128 - bits);
                assert!(isl_agrees(&wrapped(&Poly::iter(0), bits, true), x, signed));
                assert!(isl_agrees(
                    &wrapped(&Poly::iter(0), bits, false),
                    x,
                    x & ((1 << bits) - 1)
                ));
            }
        }
    }
}
