//! Bounds, in the parameters, on what a polynomial is wherever the loop evaluates it.

use super::flow::bottom_test;
use super::forms::{Forms, Needs, Parameter, Symbol, atoms, factor};
use super::slice::Need;
use crate::int::{Atom, Cond, Poly, leading};
use crate::ir::{BlockId, Expr, ExprKind, IntOp, Kind, LoopId, Op, ValueId};
use std::collections::BTreeSet;
use std::rc::Rc;

/// A type of fewer bits than this bounds a subscript well enough.
const NARROW_BITS: u32 = 17;

fn extreme(all: Vec<Poly>, is_upper: bool) -> Poly {
    if is_upper { Poly::max(all) } else { Poly::min(all) }
}

/// Keeps the needs of an attempt only if it succeeds.
fn attempt(needs: &mut Needs, find: impl FnOnce(&mut Needs) -> Option<Poly>) -> Option<Poly> {
    let mut own = Needs::new();
    let found = find(&mut own)?;
    needs.extend(own);
    Some(found)
}

impl Forms<'_> {
    /// Counters go first, from the inside out, since the bound of one may cancel other symbols.
    pub fn bound(&self, poly: &Poly, is_upper: bool, needs: &mut Needs) -> Option<Poly> {
        let order = |&var: &u32| match self.symbol(var) {
            Symbol::Term(..) => 0,
            Symbol::Counter(own) => self.flow.around(self.flow.header(own)).count(),
            Symbol::Sweep(_) => usize::MAX,
        };
        let mut poly = poly.clone();
        while let Some(var) = atoms(&poly, true).into_iter().max_by_key(order) {
            let rises = self.sign(&factor(&poly, &Atom::Var(var))?, needs)? > 0;
            let end = match (self.symbol(var), rises == is_upper) {
                (Symbol::Term(expr, at), is_upper) => {
                    self.term_bound(&expr, at, is_upper, needs)?
                }
                (_, false) => 0.into(),
                (Symbol::Counter(own), true) => self.repeats(own, needs)?,
                (Symbol::Sweep(count), true) => count - 1,
            };
            poly = poly.with(&Atom::Var(var), &end);
        }
        Some(poly)
    }

    /// The sign that a factor has for positive sizes. The guard shows that it has no other.
    pub fn sign(&self, factor: &Poly, needs: &mut Needs) -> Option<i128> {
        let sign = if factor.is_zero() { 1 } else { leading(factor).1.signum() };
        let least = self.bound(&(factor.clone() * sign), false, needs)?;
        needs.insert(Cond::non_negative(least));
        Some(sign)
    }

    /// How often a loop repeats, if one test at its bottom says so.
    pub fn exact_repeats(&self, of: LoopId, needs: &mut Needs) -> Option<Poly> {
        let (latch, _) = bottom_test(self.flow.function, of)?;
        let is_only_exit = of == self.flow.root
            || self.flow.links[&super::flow::Node::Loop(of)]
                .outgoing
                .iter()
                .all(|edge| edge.0 == latch);
        let count = self.host.repeats(of, latch, true).filter(|_| is_only_exit)?;
        attempt(needs, |needs| self.count(&count, of, true, needs))
    }

    /// The most that a loop repeats.
    pub fn repeats(&self, of: LoopId, needs: &mut Needs) -> Option<Poly> {
        self.exact_repeats(of, needs).or_else(|| {
            let exits = self.flow.links.get(&super::flow::Node::Loop(of))?.outgoing.iter().rev();
            let count = exits.filter_map(|&(from, _)| self.host.repeats(of, from, false)).next()?;
            attempt(needs, |needs| self.count(&count, of, false, needs))
        })
    }

    fn count(
        &self,
        count: &Rc<Expr>,
        of: LoopId,
        is_reached: bool,
        needs: &mut Needs,
    ) -> Option<Poly> {
        let header = self.flow.header(of);
        if !self.is_visible(count, header) {
            return None;
        }
        // No program lives through the 2^63 iterations that a negative count would stand for. So the
        // guard need not look at the counts of loops that are skipped, which often are negative.
        match is_reached && count.ty.bits() == Some(64) {
            true => Some(self.convert(count, header, needs).0),
            false => self.exact(count, false, header, needs),
        }
    }

    fn term_bound(
        &self,
        expr: &Rc<Expr>,
        at: BlockId,
        is_upper: bool,
        needs: &mut Needs,
    ) -> Option<Poly> {
        let by_type = || {
            let (bits, signed) = match &expr.kind {
                ExprKind::Apply(IntOp::Extend { signed }, all) => (all[0].ty.bits()?, *signed),
                _ => (expr.ty.bits()?, true),
            };
            let least = if signed { -(1 << (bits - 1)) } else { 0 };
            (bits < NARROW_BITS)
                .then(|| Poly::from(if is_upper { least + (1 << bits) - 1 } else { least }))
        };
        // A type's range may reach into the neighbours of a short table.
        self.scanned(expr, is_upper, true)
            .or_else(|| attempt(needs, |needs| self.by_structure(expr, at, is_upper, needs)))
            .or_else(by_type)
            .or_else(|| self.scanned(expr, is_upper, false))
    }

    /// An extreme that the guard finds by running through the values.
    fn scanned(&self, expr: &Rc<Expr>, is_greatest: bool, only_if_cheap: bool) -> Option<Poly> {
        let flow = &self.flow;
        let leaves: BTreeSet<_> =
            expr.values().into_iter().filter(|&own| flow.home(own).is_some()).collect();
        let counts = expr.any(&mut |part| matches!(part.kind, ExprKind::Recurrence { .. }));
        let &leaf = leaves.first().filter(|_| leaves.len() == 1 && !counts)?;
        let slice = self.source_slice([Need::Value(leaf)]);
        let depth = |&own: &LoopId| flow.around(flow.header(own)).count();
        let is_uniform = slice.values.is_disjoint(&self.counters);
        let deepest = slice.loops.iter().map(depth).max().unwrap_or(1) - usize::from(is_uniform);
        let is_cheap = deepest < flow.function.height(flow.root);
        (self.can_run_ahead(&slice) && (is_cheap || !only_if_cheap))
            .then(|| self.intern(Parameter::Extreme { expr: expr.clone(), leaf, is_greatest }))
    }

    fn by_structure(
        &self,
        expr: &Rc<Expr>,
        at: BlockId,
        is_upper: bool,
        needs: &mut Needs,
    ) -> Option<Poly> {
        let of = |own: &Rc<Expr>, signed: bool, at: BlockId, needs: &mut Needs| {
            attempt(needs, |needs| {
                self.bound(&self.exact(own, signed, at, needs)?, is_upper, needs)
            })
        };
        match &expr.kind {
            ExprKind::Apply(op @ (IntOp::Min { signed } | IntOp::Max { signed }), all) => {
                let is_max = matches!(op, IntOp::Max { .. });
                let bounds: Vec<_> = all.iter().map(|own| of(own, *signed, at, needs)).collect();
                // One operand is enough to bound a minimum from above, and a maximum from below.
                let known: Vec<_> = bounds.iter().flatten().cloned().collect();
                let suffices = known.len() == all.len()
                    || (*signed && is_max != is_upper && !known.is_empty());
                let found = suffices.then(|| extreme(known, is_max))?;
                (*signed || self.fits_signed(expr, all, at, needs)).then_some(found)
            }
            ExprKind::Apply(IntOp::Divide { signed: false }, all) => {
                let ExprKind::Constant(divisor @ 2..) = all[1].kind else { return None };
                Some(of(&all[0], false, at, needs)?.floor(divisor))
            }
            ExprKind::Value(value) if self.bounding.borrow_mut().insert(*value) => {
                let arms = self.arms(*value).into_iter().map(|(arm, at)| {
                    of(&self.evolution(arm, at), true, at, needs).filter(|_| arm != *value)
                });
                let bounds = arms.collect::<Option<Vec<_>>>();
                self.bounding.borrow_mut().remove(value);
                Some(extreme(bounds.filter(|all| !all.is_empty())?, is_upper))
            }
            _ => None,
        }
    }

    /// Whether the guard can show that no operand of an unsigned extreme has its sign bit set.
    fn fits_signed(&self, expr: &Expr, all: &[Rc<Expr>], at: BlockId, needs: &mut Needs) -> bool {
        let limit = 1 << expr.ty.bits().map_or(0, |bits| bits.min(61) - 1);
        all.iter().all(|own| {
            let high =
                self.exact(own, false, at, needs).and_then(|own| self.bound(&own, true, needs));
            high.map(|high| needs.insert(Cond::less(high, limit))).is_some()
        })
    }

    /// The values that a PHI or a select chooses from, through any others, each with its block.
    fn arms(&self, value: ValueId) -> Vec<(ValueId, BlockId)> {
        let (flow, home) = (&self.flow, self.flow.home(value));
        let (mut arms, mut seen) = (Vec::new(), BTreeSet::new());
        let mut pending = Vec::from_iter(home.map(|home| (value, home)));
        while let Some((own, at)) = pending.pop() {
            let (instruction, home) = (&flow.function.values[own], flow.home(own));
            let is_opaque = || self.evolution(own, at).kind == ExprKind::Value(own);
            match (&instruction.kind, home) {
                (Kind::Phi(_), Some(_)) if flow.carrier(own) != Some(flow.root) && is_opaque() => {
                    let ways = flow.incoming(own).into_iter().map(|(from, arm)| (arm, from));
                    pending.extend(ways.filter(|_| !seen.contains(&own)));
                }
                (Kind::Pure { op: Op::Select, .. }, Some(home)) if is_opaque() => {
                    let ways = instruction.operands[1..].iter().map(|&arm| (arm, home));
                    pending.extend(ways.filter(|_| !seen.contains(&own)));
                }
                _ => arms.push((own, at)),
            }
            seen.insert(own);
        }
        arms
    }
}
