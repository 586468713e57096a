//! Conditions on symbolic integers.

use super::{Atom, Poly};

/// The constructors fold constants; `All([])` is true and `Any([])` is false.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cond {
    NonNegative(Poly),
    Zero(Poly),
    NonZero(Poly),
    All(Vec<Cond>),
    Any(Vec<Cond>),
}

impl From<bool> for Cond {
    fn from(truth: bool) -> Self {
        if truth { Cond::All(Vec::new()) } else { Cond::Any(Vec::new()) }
    }
}

impl Cond {
    pub fn non_negative(value: Poly) -> Self {
        value.as_constant().map_or(Cond::NonNegative(value), |constant| (constant >= 0).into())
    }

    pub fn zero(value: Poly) -> Self {
        value.as_constant().map_or(Cond::Zero(value), |constant| (constant == 0).into())
    }

    pub fn at_most(small: impl Into<Poly>, large: impl Into<Poly>) -> Self {
        Self::non_negative(large.into() - small)
    }

    pub fn less(small: impl Into<Poly>, large: impl Into<Poly>) -> Self {
        Self::non_negative(large.into() - small - 1)
    }

    pub fn all(parts: impl IntoIterator<Item = Cond>) -> Self {
        let mut kept = Vec::new();
        for part in parts.into_iter().flat_map(Cond::conjuncts) {
            if part.as_bool() == Some(false) {
                return part;
            } else if !kept.contains(&part) {
                kept.push(part);
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Cond::All(kept) }
    }

    pub fn any(parts: impl IntoIterator<Item = Cond>) -> Self {
        !Self::all(parts.into_iter().map(|part| !part))
    }

    /// `self` or `other`, with what both require written once: two arms of a test give what held
    /// before it.
    pub fn or(self, other: Cond) -> Self {
        if self.as_bool().is_some() || other.as_bool().is_some() {
            return Self::any([self, other]);
        }
        let (mut own, mut theirs) = (self.conjuncts(), other.conjuncts());
        let common: Vec<_> = own.extract_if(.., |part| theirs.contains(part)).collect();
        theirs.retain(|part| !common.contains(part));
        let (own, theirs) = (Self::all(own), Self::all(theirs));
        let rest = if own == !theirs.clone() { true.into() } else { Self::any([own, theirs]) };
        Self::all(common.into_iter().chain([rest]))
    }

    pub fn conjuncts(self) -> Vec<Cond> {
        match self {
            Cond::All(parts) => parts,
            other => vec![other],
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Cond::All(parts) if parts.is_empty() => Some(true),
            Cond::Any(parts) if parts.is_empty() => Some(false),
            _ => None,
        }
    }

    /// The polynomials that are compared with zero.
    pub fn polys(&self) -> Vec<&Poly> {
        match self {
            Cond::NonNegative(value) | Cond::Zero(value) | Cond::NonZero(value) => vec![value],
            Cond::All(parts) | Cond::Any(parts) => parts.iter().flat_map(Cond::polys).collect(),
        }
    }

    pub fn mentions(&self, test: &dyn Fn(&Atom) -> bool) -> bool {
        self.polys().iter().any(|poly| poly.mentions(test))
    }

    pub fn varies(&self) -> bool {
        self.polys().into_iter().any(Poly::varies)
    }

    pub fn is_affine(&self) -> bool {
        self.polys().into_iter().all(Poly::is_affine)
    }

    pub fn map(&self, change: &dyn Fn(&Poly) -> Poly) -> Self {
        match self {
            Cond::NonNegative(value) => Self::non_negative(change(value)),
            Cond::Zero(value) => Self::zero(change(value)),
            Cond::NonZero(value) => !Self::zero(change(value)),
            Cond::All(parts) => Self::all(parts.iter().map(|part| part.map(change))),
            Cond::Any(parts) => Self::any(parts.iter().map(|part| part.map(change))),
        }
    }

    pub fn substitute(&self, value: &dyn Fn(&Atom) -> Option<Poly>) -> Self {
        self.map(&|poly| poly.substitute(value))
    }
}

impl std::ops::Not for Cond {
    type Output = Cond;
    fn not(self) -> Cond {
        match self {
            Cond::NonNegative(value) => Cond::NonNegative(-value - 1),
            Cond::Zero(value) => Cond::NonZero(value),
            Cond::NonZero(value) => Cond::Zero(value),
            Cond::All(parts) => Cond::Any(parts.into_iter().map(|part| !part).collect()),
            Cond::Any(parts) => Cond::All(parts.into_iter().map(|part| !part).collect()),
        }
    }
}
