//! Where each site of a region runs.

use crate::int::{Cond, Poly};
use crate::ir::{LoopId, SiteId, ValueId};
use crate::isl::Set;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Predicate {
    Affine(Cond),
    /// The value is, or is not, one of these constants.
    Among {
        value: ValueId,
        cases: Vec<i128>,
        among: bool,
    },
    /// Evaluated from left to right, and only as far as needed.
    Both(Rc<Predicate>, Rc<Predicate>),
    Either(Rc<Predicate>, Rc<Predicate>),
}

impl Predicate {
    pub fn always() -> Self {
        Predicate::Affine(true.into())
    }

    pub fn as_affine(&self) -> Option<Cond> {
        if let Predicate::Affine(condition) = self { Some(condition.clone()) } else { None }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Predicate::Affine(a), Predicate::Affine(b)) => Predicate::Affine(Cond::all([a, b])),
            (only, always) | (always, only) if always == Self::always() => only,
            (a, b) => Predicate::Both(a.into(), b.into()),
        }
    }
}

#[derive(Default)]
pub struct Control {
    /// By leader.
    pub domains: BTreeMap<SiteId, Set>,
    pub predicates: BTreeMap<SiteId, Predicate>,
    /// What decides between the edges out of a site.
    pub edges: BTreeMap<(SiteId, SiteId), Predicate>,
    /// The first value of each loop's iterator, in the outer iterators.
    pub starts: BTreeMap<LoopId, Poly>,
    /// The headers of the loops whose bounds are known.
    pub finished: BTreeSet<SiteId>,
    /// The steady PHIs whose back edges have been looked at.
    pub checked: BTreeSet<ValueId>,
}

impl Control {
    pub fn is_unconditional(&self, leader: SiteId) -> bool {
        self.predicates.get(&leader) == Some(&Predicate::always())
    }
}
