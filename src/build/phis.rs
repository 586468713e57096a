//! PHIs in addresses and conditions that are not plain counters.

use super::integers::Integer;
use super::walker::{Demand, Walker};
use crate::int::{Atom, Cond, Poly};
use crate::ir::{Expr, ExprKind, IntOp, Kind, Op, SiteId, Type, ValueId};
use crate::model::Reason;
use crate::refusal::{Cause, Result};
use std::rc::Rc;

impl Walker<'_> {
    pub(super) fn phi(&mut self, id: ValueId, site: SiteId) -> Result<Integer> {
        let own = self.graph.place(id).ok_or(Cause::NotAffine)?.site;
        if self.assumed.is_some() && self.graph.headed_by(own).is_some() {
            // What is assumed of this iteration says nothing of the earlier ones.
            return self.assuming(None, |walker| walker.phi(id, site));
        } else if !self.is_reached(own) {
            return Err(Cause::NotAffine.into());
        } else if let [(_, only)] = self.graph.incoming(id)[..] {
            return self.integer(only, site);
        } else if self.is_reloaded(id, &mut Vec::new()) {
            let is_header = self.graph.headed_by(own).is_some();
            return if is_header { self.steady_phi(id, own) } else { self.joined(id, own) };
        } else if self.graph.common_depth(own, site) < self.graph.depth(own) {
            return Err(Cause::NotAffine.into());
        }
        match self.graph.headed_by(own) {
            Some(_) if self.apparent_step(id, own).is_some() => self.steady_phi(id, own),
            Some(_) if self.function.values[id].ty == Type::Pointer => {
                self.swapped_pointer(id, own)
            }
            Some(_) => self.alternating(id, own),
            None => self.joined(id, own),
        }
    }

    /// Whether the value is always a copy of something invariant, loaded again after each store.
    fn is_reloaded(&mut self, id: ValueId, seen: &mut Vec<ValueId>) -> bool {
        match self.function.values[id].kind {
            _ if seen.contains(&id) => true,
            Kind::Load { .. } => self.is_invariant(id),
            Kind::Phi(_) if self.graph.place(id).is_some() => {
                seen.push(id);
                self.graph
                    .incoming(id)
                    .into_iter()
                    .all(|(_, operand)| self.is_reloaded(operand, seen))
            }
            _ => false,
        }
    }

    /// The invariant terms that some path around the loop adds to the PHI. Scalar evolution misses
    /// a counter whose addition is folded on other paths, or done by an inner loop that may be empty.
    fn apparent_step(&self, id: ValueId, header: SiteId) -> Option<Vec<Rc<Expr>>> {
        let back = self.graph.incoming(id).into_iter().filter(|(from, _)| *from >= header);
        let (mut pending, mut seen): (Vec<_>, _) = (back.collect(), vec![id]);
        while let Some((from, value)) = pending.pop() {
            let scope =
                if self.graph.depth(from) > self.graph.depth(header) { header } else { from };
            if let ExprKind::Apply(IntOp::Add, terms) = &self.evolution(value, scope).kind {
                let (own, step): (Vec<_>, Vec<_>) =
                    terms.iter().cloned().partition(|term| term.kind == ExprKind::Value(id));
                let step: Vec<_> =
                    step.into_iter().map(|term| self.before_last(term, id)).collect();
                let is_modest = |term: &Rc<Expr>| !matches!(term.kind, ExprKind::Constant(step) if step.abs() >= 1 << 16);
                if own.len() == 1 && step.iter().all(|term| self.is_invariant_expr(term)) {
                    return step.iter().all(is_modest).then_some(step);
                }
            }
            if !seen.contains(&value) {
                seen.push(value);
                pending.extend(self.graph.incoming(value));
            }
        }
        None
    }

    /// 1 in place of a widened test of the counter itself: an inclusive range stops at its end.
    fn before_last(&self, term: Rc<Expr>, counter: ValueId) -> Rc<Expr> {
        let tests_counter =
            |test: &ValueId| self.function.values[*test].operands.contains(&counter);
        match &term.kind {
            ExprKind::Apply(IntOp::Extend { signed: false }, flag)
                if flag[0].ty == Type::BOOL && term.values().iter().all(tests_counter) =>
            {
                Expr::new(term.ty, ExprKind::Constant(1))
            }
            _ => term,
        }
    }

    fn step_of(&mut self, id: ValueId, header: SiteId) -> Result<Poly> {
        let terms = self.apparent_step(id, header).unwrap_or_default();
        terms.iter().map(|term| Ok(self.integer_of(term, header)?.poly)).sum()
    }

    /// The value on entry, plus the apparent step in each iteration. `check_steady_phi` requires
    /// every back edge to agree.
    fn steady_phi(&mut self, id: ValueId, header: SiteId) -> Result<Integer> {
        let entering: Vec<_> =
            self.graph.incoming(id).into_iter().filter(|(from, _)| *from < header).collect();
        let [(from, operand)] = entering[..] else { return Err(Cause::NotAffine.into()) };
        let finished = self.control.finished.contains(&header);
        if !self.steady.contains(&id) {
            self.steady.push(id);
            if finished {
                self.check_steady_phi(id)?;
            }
        }
        let first = self.integer(operand, from)?;
        let (step, own) =
            (self.step_of(id, header)?, self.graph.headed_by(header).expect("a header"));
        if step.is_zero() {
            return Ok(first);
        }
        Ok(Integer { poly: first.poly + self.iteration(own) * step, exact: false, ..first })
    }

    pub(super) fn check_steady_phi(&mut self, id: ValueId) -> Result<()> {
        let header = self.graph.place(id).expect("a PHI of the region").site;
        let step = &self.step_of(id, header)?;
        for (from, operand) in
            self.graph.incoming(id).into_iter().filter(|(from, _)| *from >= header)
        {
            let (now, next) = (self.steady_phi(id, header)?, self.integer(operand, from)?);
            let gap = now.poly.clone() + step - &next.poly;
            let depth = self.graph.depth(from);
            if !(gap.varies()
                && gap.is_affine()
                && self.edge_domain(from, header).is_subset(&Cond::zero(gap).to_isl(depth))?)
            {
                self.demand_same(&(now.poly + step), &next.poly, from)?;
            }
        }
        Ok(())
    }

    fn demand_same(&mut self, a: &Poly, b: &Poly, site: SiteId) -> Result<()> {
        let difference = self.model.without_addresses(&(a.clone() - b));
        if difference.varies() {
            return Err(Cause::NotAffine.into());
        }
        self.demand(site, Demand::Holds(Cond::zero(difference)), Reason::Loaded);
        Ok(())
    }

    /// A number that goes to and fro, as the colour of a row does under `c = 3 - c` or `c ^= 1`.
    fn alternating(&mut self, id: ValueId, header: SiteId) -> Result<Integer> {
        let [(from, first), (back, next)] = self.graph.incoming(id)[..] else {
            return Err(Cause::NotAffine.into());
        };
        let update = &self.function.values[next];
        let (Kind::Pure { op, .. }, &[left, right], true) =
            (&update.kind, &update.operands[..], from < header && header <= back)
        else {
            return Err(Cause::NotAffine.into());
        };
        let first = self.integer(first, from)?;
        let second = match op {
            Op::Sub if right == id && self.is_invariant(left) => {
                self.integer(left, header)?.poly - &first.poly
            }
            Op::Xor if left == id && self.function.values[right].kind == Kind::Constant(-1) => {
                -first.poly.clone() - 1
            }
            Op::Xor
                if left == id
                    && self.function.values[right].kind == Kind::Constant(1)
                    && first.poly.is_affine() =>
            {
                first.poly.clone() + 1 - first.poly.modulo(2) * 2
            }
            _ => return Err(Cause::NotAffine.into()),
        };
        let own = self.graph.headed_by(header).expect("a header");
        let even = Cond::zero(self.iteration(own).modulo(2));
        Ok(Integer { poly: Poly::select(even, first.poly, second), bits: first.bits, exact: false })
    }

    /// One of two pointers that change places in every iteration.
    fn swapped_pointer(&mut self, id: ValueId, header: SiteId) -> Result<Integer> {
        let ends = |phi: ValueId| match self.graph.incoming(phi)[..] {
            [(from, first), (_, next)]
                if from < header && self.graph.place(phi)?.site == header =>
            {
                Some((from, first, next))
            }
            _ => None,
        };
        let (from, first, partner) = ends(id).ok_or(Cause::NotAffine)?;
        let (_, second, back) = ends(partner).ok_or(Cause::NotAffine)?;
        if back != id {
            return Err(Cause::NotAffine.into());
        }
        let (first, second) = (self.integer(first, from)?.poly, self.integer(second, from)?.poly);
        if [&first, &second]
            .iter()
            .any(|pointer| !matches!(pointer.as_atom(), Some(Atom::Param(_))))
        {
            return Err(Cause::NotAffine.into());
        }
        let own = self.graph.headed_by(header).expect("a header");
        let even = Cond::zero(self.iteration(own).modulo(2));
        Ok(Integer { poly: Poly::select(even, first, second), bits: 64, exact: false })
    }

    /// A PHI that joins the arms of affine branches.
    fn joined(&mut self, id: ValueId, site: SiteId) -> Result<Integer> {
        let depth = self.graph.depth(site);
        let mut arms = Vec::new();
        for (from, operand) in self.graph.incoming(id) {
            let scope = if self.graph.depth(from) > depth { site } else { from };
            if !self.is_ruled_out(&self.edge_predicate(from, site))
                && !self.arrival(from, site)?.is_empty()?
            {
                arms.push((from, self.integer(operand, scope)?));
            }
        }
        if arms.is_empty() {
            // The site never runs, so any value will do.
            let bits = self.function.values[id].ty.bits().ok_or(Cause::NotAffine)?;
            return Ok(Integer { poly: 0.into(), bits, exact: true });
        }
        let (bits, exact) = (arms[0].1.bits, arms.iter().all(|(_, arm)| arm.exact));
        if self.is_reloaded(id, &mut Vec::new()) {
            for (from, arm) in &arms[1..] {
                self.demand_same(&arms[0].1.poly, &arm.poly, *from)?;
            }
            return Ok(arms.remove(0).1);
        }
        // Often one arm is only a simplified form of another.
        'candidates: for (_, candidate) in &arms {
            for (from, arm) in &arms {
                let factors =
                    (candidate.poly.clone() - &arm.poly).grouped_by(|atom| !atom.varies());
                let agree = Cond::all(factors.into_values().map(Cond::zero));
                if !agree.is_affine()
                    || !self.arrival(*from, site)?.is_subset(&agree.to_isl(depth))?
                {
                    continue 'candidates;
                }
            }
            return Ok(Integer { poly: candidate.poly.clone(), bits, exact });
        }
        let (_, last) = arms.pop().expect("a PHI has operands");
        let mut poly = last.poly.clone();
        for (from, arm) in arms {
            let taken = self.taken_by_position(from, site)?;
            poly = Poly::select(taken, arm.poly - &last.poly, poly - &last.poly) + &last.poly;
        }
        Ok(Integer { poly, bits, exact })
    }
}
