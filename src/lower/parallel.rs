//! Whether an innermost loop can be declared parallel to the host.
//!
//! LLVM takes the declaration to mean that there are no dependences at all. Its vectorizer then
//! gathers accesses with a stride into groups, which moves loads up and stores down, also across a
//! dependence within one iteration. Accesses that step by one element or not at all never move.

use super::code::{Address, Base, LoopKind, Rvalue, Step};
use crate::int::{Atom, Poly};

struct Access<'s> {
    address: &'s Address,
    writes: bool,
}

/// `kind`, but not parallel if a store in `body` and a later access could change places.
pub fn vouched(kind: LoopKind, var: u32, step: i128, body: &[Step]) -> LoopKind {
    if kind != (LoopKind::Inner { parallel: true }) {
        return kind;
    }
    let mut accesses = Vec::new();
    for each in body {
        each.walk(&mut |each| match each {
            Step::Define(_, Rvalue::Load(address, _)) => {
                accesses.push(Access { address, writes: false })
            }
            Step::Store { address, .. } => accesses.push(Access { address, writes: true }),
            _ => {}
        });
    }
    let may_move = |address: &Address| {
        let next = address.offset.with(&Atom::Var(var), &(Poly::var(var) + step));
        let stride = (next - &address.offset).as_constant().map(i128::abs);
        matches!(address.base, Base::Computed(_))
            || !(stride == Some(0) || stride == Some(address.bytes))
    };
    let may_meet = |a: &Address, b: &Address| {
        let gap = (b.offset.clone() - &a.offset).as_constant().filter(|_| a.base == b.base);
        a.class == b.class && gap.is_none_or(|gap| -b.bytes < gap && gap < a.bytes)
    };
    let is_safe = |(position, first): (usize, &Access)| {
        let may_swap = |later: &Access| {
            may_meet(first.address, later.address)
                && (may_move(first.address) || may_move(later.address))
        };
        !first.writes || !accesses[position + 1..].iter().any(may_swap)
    };
    LoopKind::Inner { parallel: accesses.iter().enumerate().all(is_safe) }
}
