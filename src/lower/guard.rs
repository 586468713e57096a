//! The guard: parameters and requirements, each as early as it can be and no earlier than it may.
//!
//! Every condition is evaluated in as many bits as its largest intermediate value can need, so the
//! guard cannot overflow.

use super::code::{Rvalue, Step};
use super::values::Instance;
use super::writer::Writer;
use crate::int::{Atom, Cond, Poly};
use crate::ir::Type;
use crate::limits::PARAMETER_MAGNITUDE;
use crate::model::{Node, Reason};
use crate::refusal::{Cause, Result};
use std::cell::RefCell;
use std::collections::BTreeSet;

fn params_in<'p>(polys: impl IntoIterator<Item = &'p Poly>) -> BTreeSet<u32> {
    let found = RefCell::new(BTreeSet::new());
    for poly in polys {
        poly.mentions(&|atom| {
            if let Atom::Param(index) = atom {
                found.borrow_mut().insert(*index);
            }
            false
        });
    }
    found.into_inner()
}

fn params_of(steps: &[Step]) -> BTreeSet<u32> {
    let mut used = BTreeSet::new();
    for step in steps {
        step.walk(&mut |step| {
            used.extend(params_in(step.polys().into_iter().map(|(poly, _)| poly)));
            if let Step::Define(_, Rvalue::Param(index)) = step {
                used.insert(*index);
            }
        });
    }
    used
}

/// What the guard has done so far.
#[derive(Clone, Default)]
pub struct Progress {
    started: BTreeSet<u32>,
    bound: BTreeSet<u32>,
    checked: BTreeSet<Cond>,
}

impl Writer<'_> {
    pub fn requirements(&mut self, progress: &mut Progress) -> Result<()> {
        let all = &self.model.requirements;
        all.iter().try_for_each(|each| self.require(&each.condition, &each.reason, progress))
    }

    pub fn bind_all<'p>(
        &mut self,
        polys: impl IntoIterator<Item = &'p Poly>,
        progress: &mut Progress,
    ) -> Result<()> {
        params_in(polys).into_iter().try_for_each(|index| self.bind(index, progress))
    }

    /// Binds the parameters of `steps`.
    pub fn bind_for(&mut self, steps: &[Step], progress: &mut Progress) -> Result<()> {
        params_of(steps).into_iter().try_for_each(|index| self.bind(index, progress))
    }

    /// The rest of the requirements, the parameters of `body`, and its heap block.
    pub fn provide(
        &mut self,
        body: &[Step],
        heap_bytes: Option<&Poly>,
        progress: &mut Progress,
    ) -> Result<()> {
        self.requirements(progress)?;
        self.bind_all(heap_bytes, progress)?;
        self.bind_for(body, progress)?;
        heap_bytes.into_iter().for_each(|bytes| self.push(Step::Allocate(bytes.clone())));
        Ok(())
    }

    pub fn require(
        &mut self,
        condition: &Cond,
        reason: &Reason,
        progress: &mut Progress,
    ) -> Result<()> {
        if condition.as_bool() == Some(true) || progress.checked.contains(condition) {
            return Ok(());
        }
        params_in(condition.polys())
            .into_iter()
            .try_for_each(|index| self.bind(index, progress))?;
        self.check(condition.clone(), reason.clone());
        progress.checked.insert(condition.clone());
        Ok(())
    }

    pub fn check(&mut self, condition: Cond, reason: Reason) {
        let bits =
            condition.polys().into_iter().map(|poly| self.bits_for(poly)).max().unwrap_or(64);
        self.push(Step::Require { condition, bits, reason });
    }

    fn bits_for(&self, value: &Poly) -> u32 {
        match value.magnitude(&|atom| self.magnitude(atom)) {
            i128::MAX => 64 * (2 + factors(value)),
            magnitude if magnitude > i64::MAX.into() => 128,
            _ => 64,
        }
    }

    fn bind(&mut self, index: u32, progress: &mut Progress) -> Result<()> {
        if progress.bound.contains(&index) {
            return Ok(());
        } else if !progress.started.insert(index) {
            return Err(Cause::CircularLoad.into());
        }
        let (model, param) = (self.model, &self.model.params[index as usize]);
        param
            .needs
            .iter()
            .try_for_each(|need| self.require(&need.condition, &need.reason, progress))?;
        for node in model.nodes.reachable([param.node]) {
            match &model.nodes[node] {
                Node::Param(inner) => self.bind(*inner, progress)?,
                Node::Index(value, _) => params_in([value])
                    .into_iter()
                    .try_for_each(|inner| self.bind(inner, progress))?,
                _ => {}
            }
        }
        let within = |value: &Poly, limit: i128| {
            Cond::all([Cond::at_most(-limit, value), Cond::at_most(value, limit)])
        };
        let limit = if param.bounded { PARAMETER_MAGNITUDE } else { i64::MAX.into() };
        if let Node::Index(value, Type::INDEX) = &model.nodes[param.node] {
            if value.reach(&|atom| self.magnitude(atom)) > limit {
                self.check(within(value, limit), Reason::NoWrap);
            }
            let temp = self.define(Rvalue::Wide(value.clone(), self.bits_for(value)));
            self.push(Step::Bind(index, temp));
        } else {
            let value = self.node(param.node, &mut Instance::scalar(usize::MAX, Vec::new()))?;
            self.push(Step::Bind(index, value.temp));
            if param.bounded {
                self.push(Step::Require {
                    condition: within(&Poly::param(index), limit),
                    bits: 128,
                    reason: Reason::NoWrap,
                });
            }
        }
        progress.bound.insert(index);
        Ok(())
    }
}

/// A bound on the 64-bit words that the terms of `poly` need, apart from their coefficients.
fn factors(poly: &Poly) -> u32 {
    let of_atom = |atom: &Atom| match atom {
        Atom::Floor(dividend, _) => factors(dividend) + 1,
        Atom::Min(all) | Atom::Max(all) => all.iter().map(factors).max().unwrap_or(0) + 1,
        Atom::Select(select) => {
            select
                .0
                .polys()
                .into_iter()
                .chain([&select.1, &select.2])
                .map(factors)
                .max()
                .unwrap_or(0)
                + 1
        }
        _ => 1,
    };
    poly.terms().map(|(monomial, _)| monomial.iter().map(of_atom).sum()).max().unwrap_or(0)
}
