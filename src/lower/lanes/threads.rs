//! Blocks of lanes on threads. Each thread has its own scratch copies and panels.
//!
//! The last block is left to the calling thread, which so ends with the loop's results.

use super::writer::{Writer, scalar};
use crate::int::{Atom, Cond, Poly};
use crate::ir::{Kind, Op, Type, ValueId};
use crate::lanes::{Plan, Role, Stretch};
use crate::lower::{LoopKind, Rvalue, Step};
use crate::model::Reason;
use std::collections::BTreeMap;

/// Whether no block needs anything from another, or from the thread that runs it.
pub fn suit(plan: &Plan) -> bool {
    let (body, flow) = (&plan.body, &plan.body.forms.flow);
    // Reals of more than eight bytes follow modes that the workers do not take over.
    let is_bound = |own: ValueId| {
        let own = &flow.function.values[own];
        matches!(own.ty, Type::Float { bytes: 9.., .. })
            || matches!(
                own.kind,
                Kind::SetsErrno { square_root: false }
                    | Kind::Pure { op: Op::ThreadLocal | Op::Call { on_any_thread: false }, .. }
            )
    };
    body.wave.is_none()
        && plan.split.serial.values.is_empty()
        && flow.function.height(flow.root) > 1
        && !body.groups.iter().any(|own| matches!(own.role, Role::Scratch { gate: Some(_) }))
        && !plan.split.lanes.values.iter().copied().any(is_bound)
}

impl Writer<'_> {
    /// The size of the heap block, if one thread needs `share` of it.
    pub fn heap_for_threads(&mut self, share: &Poly, cap: i128) -> Poly {
        self.share = share.clone();
        if share.is_zero() {
            return Poly::default();
        }
        let count = self.define(Rvalue::ThreadCount, scalar(Type::Int(32)));
        let all = self.own_parameter(count) * share;
        self.require([Cond::at_most(&all, cap)], Reason::Memory);
        self.named(&all)
    }

    /// Runs `write` with the copies and panels of the thread whose number is `thread`.
    fn in_share(&mut self, thread: u32, write: impl FnOnce(&mut Self)) {
        let (first, shift) =
            ((self.scratch.clone(), self.panels.clone()), Poly::var(thread) * &self.share);
        let starts =
            self.scratch.values_mut().map(|own| &mut own.start).chain(self.panels.values_mut());
        starts.for_each(|start| *start = start.clone() + &shift);
        write(self);
        (self.scratch, self.panels) = first;
    }

    /// Leaves `first` at the iteration from which the calling thread goes on.
    pub fn on_threads(&mut self, marks: &BTreeMap<usize, Poly>, force: bool) {
        let (plan, [var, thread]) = (self.plan, [self.new_var(), self.new_var()]);
        let (estimate, lanes) = (&plan.estimate, plan.estimate.stretches[0].lanes);
        if !marks.is_empty() {
            let count = self.define(Rvalue::ThreadCount, scalar(Type::Int(32)));
            self.take(var, count);
            self.count(thread, [1.into(), Poly::var(var) - 1], |own| {
                own.in_share(thread, |own| own.copy_scratch_in(marks))
            });
        }
        let blocks = (plan.body.length.clone() - 1).floor(lanes.into());
        let body = self.body(|own| {
            own.push(Step::Assign(own.first, Poly::var(var) * i128::from(lanes)));
            own.push(Step::Assign(own.counter(plan.body.forms.flow.root), Poly::var(own.first)));
            own.push(Step::Assign(own.lane, 0.into()));
            own.in_share(thread, |own| own.plain_block(Stretch { lanes, is_partial: false }));
        });
        // An instance takes about a cycle.
        let least = self.target.costs.threaded_instances * estimate.gain / estimate.cycles_per_work;
        let work = estimate.work.substitute(&|atom| match atom {
            Atom::Var(input) => Some(estimate.lengths[*input as usize].clone()),
            _ => None,
        });
        let worthwhile = if force { true.into() } else { Cond::at_most(least as i128, work) };
        let (last, kind) = (blocks.clone() - 1, LoopKind::Threads { thread, worthwhile });
        self.push(Step::For { var, first: 0.into(), last, step: 1, kind, body });
        self.push(Step::Assign(self.first, blocks * i128::from(lanes)));
    }
}
