//! Branch conditions as conditions on polynomials.

use super::integers::{Integer, NARROW_BITS};
use super::walker::{Demand, Walker};
use crate::int::{Cond, Poly};
use crate::ir::{Arithmetic, Comparison, Expr, ExprKind, IntOp, Kind, Op, SiteId, Type, ValueId};
use crate::isl::spend;
use crate::model::Reason;
use crate::refusal::{Cause, Result};

/// Bounds the search for a flag through bitwise operations that share operands.
const FLAG_LEVELS: usize = 8;

/// Where `a <u b`, for values read as signed: a negative value wraps above every other.
pub fn unsigned_less(a: &Poly, b: &Poly, a_is_non_negative: bool, b_is_non_negative: bool) -> Cond {
    let sign = |value: &Poly, known: bool| {
        if known { true.into() } else { Cond::non_negative(value.clone()) }
    };
    let (a_positive, b_positive) = (sign(a, a_is_non_negative), sign(b, b_is_non_negative));
    let same_sign = Cond::any([a_positive.clone(), !b_positive.clone()]);
    Cond::any([Cond::all([a_positive, !b_positive]), Cond::all([same_sign, Cond::less(a, b)])])
}

/// How far in the nest a polynomial keeps changing: constants least, inner iterators most.
fn variation_depth(poly: &Poly) -> usize {
    match poly.as_constant() {
        Some(_) => 0,
        None => 1 + (0..).position(|depth| poly.is_within(depth)).expect("finitely many iterators"),
    }
}

impl Walker<'_> {
    /// Where the boolean `id` is true. The result need not be affine.
    pub fn condition(&mut self, id: ValueId, site: SiteId) -> Result<Cond> {
        spend(1)?;
        if let Some((_, truth)) = self.assumed.filter(|(test, _)| *test == id) {
            return Ok(truth.into());
        } else if !self.is_invariant(id) {
            return self.logic(id, site);
        }
        let linear = |walker: &mut Self| {
            let condition = walker.logic(id, site)?;
            let huge = |poly: &&Poly| {
                poly.constant().abs() > 1 << 32
                    || poly.mentions(&|atom| walker.model.is_address(atom))
            };
            if condition.polys().iter().any(huge) {
                Err(Cause::NotAffine.into())
            } else {
                Ok(condition)
            }
        };
        match self.attempt(linear)? {
            Ok(condition) => Ok(condition),
            Err(_) => {
                let flag = self.opaque(&Expr::new(Type::BOOL, ExprKind::Value(id)))?;
                Ok(Cond::less(flag.poly, 0))
            }
        }
    }

    fn logic(&mut self, id: ValueId, site: SiteId) -> Result<Cond> {
        let value = &self.function.values[id];
        let inside = self.graph.place(id).map(|place| place.site);
        let running =
            inside.is_none_or(|own| self.graph.common_depth(own, site) == self.graph.depth(own));
        let op = match value.kind {
            Kind::Constant(constant) => return Ok((constant != 0).into()),
            Kind::Pure { op, .. } if running => op,
            Kind::Phi(_) if inside.is_some() => {
                return Ok(!Cond::zero(self.phi(id, site)?.poly.modulo(2)));
            }
            _ => return Err(Cause::NotAffine.into()),
        };
        let mut part = |position: usize| self.condition(value.operands[position], site);
        let choose = |test: Cond, then, otherwise| {
            Cond::any([Cond::all([test.clone(), then]), Cond::all([!test, otherwise])])
        };
        match op {
            Op::And => Ok(Cond::all([part(0)?, part(1)?])),
            Op::Or => Ok(Cond::any([part(0)?, part(1)?])),
            Op::Xor => part(0)
                .and_then(|first| part(1).map(|second| choose(second, !first.clone(), first))),
            Op::Select => match (part(0)?, part(1)?, part(2)?) {
                (test, then, otherwise) if then.as_bool() == Some(true) => {
                    Ok(Cond::any([test, otherwise]))
                }
                (test, then, otherwise) => Ok(choose(test, then, otherwise)),
            },
            // A frozen value from outside must be read as it is: only it has settled any poison.
            Op::Freeze if inside.is_some() => part(0),
            Op::Int(IntOp::Truncate) if !self.is_invariant(id) => {
                Ok(!Cond::zero(self.integer(value.operands[0], site)?.poly.modulo(2)))
            }
            Op::Compare(Comparison::NotEqual)
                if self.function.values[value.operands[1]].kind == Kind::Constant(0)
                    && self.is_flag(value.operands[0], FLAG_LEVELS) =>
            {
                self.flag(value.operands[0], site)
            }
            Op::Compare(comparison) => {
                let pointers = self.function.values[value.operands[0]].ty == Type::Pointer;
                if pointers
                    && self.is_invariant(id)
                    && value.operands.iter().any(|&v| self.function.values[v].home.is_none())
                {
                    return Err(Cause::NotAffine.into());
                }
                let (a, b) = (
                    self.integer(value.operands[0], site)?,
                    self.integer(value.operands[1], site)?,
                );
                Ok(self.compare(comparison, a, b, pointers, site))
            }
            Op::Overflows { op, signed } => {
                let operands = &self.function.values[value.operands[0]].operands;
                let (a, b) = (self.integer(operands[0], site)?, self.integer(operands[1], site)?);
                let (x, y) = (self.value(&a, signed, site), self.value(&b, signed, site));
                let result = match op {
                    Arithmetic::Add => x + y,
                    Arithmetic::Sub => x - y,
                    Arithmetic::Mul => x * y,
                };
                let (least, most) = match (signed, a.bits) {
                    (true, bits) => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
                    (false, bits) => (0, (1 << bits) - 1),
                };
                Ok(Cond::any([Cond::less(&result, least), Cond::less(most, &result)]))
            }
            _ => Err(Cause::NotAffine.into()),
        }
    }

    /// Whether the integer is widened booleans under bitwise operations, as C's `a < b & c < d` is.
    fn is_flag(&self, id: ValueId, levels: usize) -> bool {
        let value = &self.function.values[id];
        match value.kind {
            Kind::Pure { op: Op::Int(IntOp::Extend { signed: false }), .. } => {
                self.function.values[value.operands[0]].ty == Type::BOOL
            }
            Kind::Pure { op: Op::And | Op::Or, .. } if levels > 0 => {
                value.operands.iter().all(|&operand| self.is_flag(operand, levels - 1))
            }
            _ => false,
        }
    }

    /// Where such a flag is 1.
    fn flag(&mut self, id: ValueId, site: SiteId) -> Result<Cond> {
        let value = &self.function.values[id];
        match (&value.kind, &value.operands[..]) {
            (Kind::Pure { op, .. }, &[a, b]) => {
                let parts = [self.flag(a, site)?, self.flag(b, site)?];
                Ok(if *op == Op::And { Cond::all(parts) } else { Cond::any(parts) })
            }
            _ => self.condition(value.operands[0], site),
        }
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        a: Integer,
        b: Integer,
        pointers: bool,
        site: SiteId,
    ) -> Cond {
        match comparison {
            Comparison::Equal => self.equal(&a, &b, site),
            Comparison::NotEqual => !self.equal(&a, &b, site),
            Comparison::Less { signed } => self.less(&a, &b, signed, pointers, site),
            Comparison::AtLeast { signed } => !self.less(&a, &b, signed, pointers, site),
            Comparison::Greater { signed } => self.less(&b, &a, signed, pointers, site),
            Comparison::AtMost { signed } => !self.less(&b, &a, signed, pointers, site),
        }
    }

    pub fn equal(&mut self, a: &Integer, b: &Integer, site: SiteId) -> Cond {
        let difference = self.model.without_addresses(&(a.poly.clone() - &b.poly));
        let modulus = 1 << a.bits;
        if a.exact && b.exact {
            return Cond::zero(self.model.linearized(&difference));
        } else if difference.as_constant().is_some()
            || (a.bits < NARROW_BITS && difference.is_affine())
        {
            return Cond::zero(difference.modulo(modulus));
        }
        self.demand_within(&difference, Some(1 - modulus), modulus - 1, site);
        Cond::zero(self.model.linearized(&difference))
    }

    fn less(
        &mut self,
        a: &Integer,
        b: &Integer,
        signed: bool,
        pointers: bool,
        site: SiteId,
    ) -> Cond {
        if pointers {
            // No object spans the end of the address space.
            let distance = self.model.without_addresses(&(b.poly.clone() - &a.poly));
            self.demand_within(&distance, Some(i64::MIN.into()), i64::MAX.into(), site);
            return Cond::less(0, self.model.linearized(&distance));
        }
        let narrow = a.bits < NARROW_BITS;
        let (a, b) =
            (self.value(a, signed || !narrow, site), self.value(b, signed || !narrow, site));
        let condition = if signed || narrow {
            Cond::less(a, b)
        } else {
            // Only the bound, the side that changes less, is assumed non-negative.
            let a_is_bound = variation_depth(&a) < variation_depth(&b);
            let bound = if a_is_bound { &a } else { &b };
            let assumed = bound.as_constant().is_none();
            if assumed {
                self.demand(
                    site,
                    Demand::Holds(Cond::non_negative(bound.clone())),
                    Reason::NonNegative,
                );
            }
            let plain = |poly: &Poly| self.is_plainly_non_negative(poly, site);
            unsigned_less(
                &a,
                &b,
                (assumed && a_is_bound) || plain(&a),
                (assumed && !a_is_bound) || plain(&b),
            )
        };
        let polys: Vec<_> = condition
            .polys()
            .into_iter()
            .map(|poly| (poly.clone(), self.model.linearized(poly)))
            .collect();
        condition
            .map(&|poly| polys.iter().find(|(old, _)| old == poly).expect("just listed").1.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unsigned_order_matches_for_every_8_bit_pair() {
        for (a, b) in (-128..=127_i8).flat_map(|a| (-128..=127_i8).map(move |b| (a, b))) {
            for (a_known, b_known) in
                [(false, false), (a >= 0, false), (false, b >= 0), (a >= 0, b >= 0)]
            {
                let point = [a, b].map(|value| Poly::from(i128::from(value)));
                let less = unsigned_less(&Poly::iter(0), &Poly::iter(1), a_known, b_known);
                assert_eq!(
                    less.map(&|poly| poly.at(&point)).as_bool(),
                    Some((a as u8) < (b as u8))
                );
            }
        }
    }
}
