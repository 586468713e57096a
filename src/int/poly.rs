//! Polynomials with integer coefficients, in a normal form.

use super::Cond;
use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// A value that is fixed during the nest.
    Param(u32),
    /// The iterator of the source loop at this depth.
    Iter(usize),
    /// A variable of the generated code.
    Var(u32),
    /// A quotient by a positive constant, rounded down.
    Floor(Rc<Poly>, i128),
    Min(Rc<[Poly]>),
    Max(Rc<[Poly]>),
    Select(Rc<(Cond, Poly, Poly)>),
}

/// A sorted product of atoms.
pub type Monomial = Vec<Atom>;

/// No coefficient is zero, so equal polynomials compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Poly(BTreeMap<Monomial, i128>);

pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl Atom {
    /// Whether `test` holds for this atom or for one inside it.
    pub fn mentions(&self, test: &dyn Fn(&Atom) -> bool) -> bool {
        test(self)
            || match self {
                Atom::Param(_) | Atom::Iter(_) | Atom::Var(_) => false,
                Atom::Floor(dividend, _) => dividend.mentions(test),
                Atom::Min(all) | Atom::Max(all) => all.iter().any(|poly| poly.mentions(test)),
                Atom::Select(s) => s.0.mentions(test) || s.1.mentions(test) || s.2.mentions(test),
            }
    }

    pub fn varies(&self) -> bool {
        self.mentions(&|atom| matches!(atom, Atom::Iter(_) | Atom::Var(_)))
    }

    fn substitute(&self, value: &dyn Fn(&Atom) -> Option<Poly>) -> Poly {
        let each = |all: &[Poly]| all.iter().map(|poly| poly.substitute(value)).collect::<Vec<_>>();
        value(self).unwrap_or_else(|| match self {
            Atom::Param(_) | Atom::Iter(_) | Atom::Var(_) => self.clone().into(),
            Atom::Floor(dividend, divisor) => dividend.substitute(value).floor(*divisor),
            Atom::Min(all) => Poly::min(each(all)),
            Atom::Max(all) => Poly::max(each(all)),
            Atom::Select(s) => {
                Poly::select(s.0.substitute(value), s.1.substitute(value), s.2.substitute(value))
            }
        })
    }
}

impl Poly {
    pub fn param(index: u32) -> Self {
        Atom::Param(index).into()
    }

    pub fn iter(depth: usize) -> Self {
        Atom::Iter(depth).into()
    }

    pub fn var(index: u32) -> Self {
        Atom::Var(index).into()
    }

    pub fn term(mut monomial: Monomial, coefficient: i128) -> Self {
        monomial.sort();
        Self((coefficient != 0).then_some((monomial, coefficient)).into_iter().collect())
    }

    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&Monomial, i128)> {
        self.0.iter().map(|(monomial, &coefficient)| (monomial, coefficient))
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn constant(&self) -> i128 {
        self.0.get(&[][..]).copied().unwrap_or(0)
    }

    pub fn without_constant(&self) -> Self {
        self.filter(|monomial| !monomial.is_empty())
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.0.keys().all(Vec::is_empty).then(|| self.constant())
    }

    pub fn as_atom(&self) -> Option<&Atom> {
        match self.0.first_key_value() {
            Some((monomial, 1)) if self.0.len() == 1 && monomial.len() == 1 => monomial.first(),
            _ => None,
        }
    }

    /// The constant factor of `atom` where it stands alone.
    pub fn coefficient(&self, atom: &Atom) -> i128 {
        self.0.get(std::slice::from_ref(atom)).copied().unwrap_or(0)
    }

    /// The greatest common divisor of the coefficients.
    pub fn content(&self) -> i128 {
        self.0.values().fold(0, |divisor, &coefficient| gcd(divisor, coefficient))
    }

    pub fn filter(&self, keep: impl Fn(&Monomial) -> bool) -> Self {
        Self(self.terms().filter(|(m, _)| keep(m)).map(|(m, c)| (m.clone(), c)).collect())
    }

    /// The polynomial as a sum of products of the `chosen` atoms, each with its factor.
    pub fn grouped_by(&self, chosen: impl Fn(&Atom) -> bool) -> BTreeMap<Monomial, Poly> {
        let mut groups = BTreeMap::<Monomial, Poly>::new();
        for (monomial, coefficient) in self.terms() {
            let (key, rest) = monomial.iter().cloned().partition(&chosen);
            groups.entry(key).or_default().accumulate(rest, coefficient);
        }
        groups
    }

    pub fn mentions(&self, test: &dyn Fn(&Atom) -> bool) -> bool {
        self.0.keys().flatten().any(|atom| atom.mentions(test))
    }

    pub fn has(&self, atom: &Atom) -> bool {
        self.mentions(&|other| other == atom)
    }

    pub fn varies(&self) -> bool {
        self.0.keys().flatten().any(Atom::varies)
    }

    /// Whether only the iterators of the outer `depth` loops occur.
    pub fn is_within(&self, depth: usize) -> bool {
        !self.mentions(&|atom| matches!(atom, Atom::Iter(own) if *own >= depth))
    }

    /// Whether isl can represent it: no product of two unknowns, at any level.
    pub fn is_affine(&self) -> bool {
        self.0.keys().all(|monomial| match &monomial[..] {
            [] | [Atom::Param(_) | Atom::Iter(_) | Atom::Var(_)] => true,
            [Atom::Floor(dividend, _)] => dividend.is_affine(),
            [Atom::Min(all) | Atom::Max(all)] => all.iter().all(Poly::is_affine),
            [Atom::Select(s)] => s.0.is_affine() && s.1.is_affine() && s.2.is_affine(),
            _ => false,
        })
    }

    /// Replaces each atom for which `value` has an answer, outermost first.
    pub fn substitute(&self, value: &dyn Fn(&Atom) -> Option<Poly>) -> Self {
        let product = |(monomial, coefficient): (&Monomial, i128)| {
            monomial.iter().fold(Poly::from(coefficient), |p, atom| p * atom.substitute(value))
        };
        self.terms().map(product).sum()
    }

    pub fn with(&self, atom: &Atom, value: &Poly) -> Self {
        self.substitute(&|other| (other == atom).then(|| value.clone()))
    }

    /// The value at the source iteration `point`.
    pub fn at(&self, point: &[Poly]) -> Self {
        self.substitute(&|atom| match atom {
            Atom::Iter(depth) => point.get(*depth).cloned(),
            _ => None,
        })
    }

    /// The quotient by a positive `divisor`, rounded down.
    pub fn floor(&self, divisor: i128) -> Self {
        let (mut whole, mut rest) = (Poly::default(), Poly::default());
        for (monomial, coefficient) in self.terms() {
            match coefficient % divisor {
                0 => whole.accumulate(monomial.clone(), coefficient / divisor),
                _ => rest.accumulate(monomial.clone(), coefficient),
            }
        }
        match rest.as_constant() {
            Some(constant) => whole + constant.div_euclid(divisor),
            None => whole + Poly::from(Atom::Floor(rest.into(), divisor)),
        }
    }

    /// The remainder in `0..divisor`.
    pub fn modulo(&self, divisor: i128) -> Self {
        self.clone() - self.floor(divisor) * divisor
    }

    pub fn min(candidates: impl IntoIterator<Item = Poly>) -> Self {
        Self::extreme(candidates, i128::min, Atom::Min)
    }

    pub fn max(candidates: impl IntoIterator<Item = Poly>) -> Self {
        Self::extreme(candidates, i128::max, Atom::Max)
    }

    /// Of candidates that differ by a constant, only the better one is kept.
    fn extreme(
        candidates: impl IntoIterator<Item = Poly>,
        better: fn(i128, i128) -> i128,
        atom: fn(Rc<[Poly]>) -> Atom,
    ) -> Self {
        let mut best = BTreeMap::<Poly, i128>::new();
        for candidate in candidates {
            let kept = best.entry(candidate.without_constant()).or_insert(candidate.constant());
            *kept = better(*kept, candidate.constant());
        }
        let mut left: Vec<Poly> =
            best.into_iter().map(|(rest, constant)| rest + constant).collect();
        assert!(!left.is_empty(), "the extreme of nothing");
        if left.len() == 1 { left.remove(0) } else { atom(left.into()).into() }
    }

    pub fn select(condition: Cond, then: Poly, otherwise: Poly) -> Self {
        match condition.as_bool() {
            Some(false) => otherwise,
            None if then != otherwise => Atom::Select(Rc::new((condition, then, otherwise))).into(),
            _ => then,
        }
    }

    fn accumulate(&mut self, monomial: Monomial, coefficient: i128) {
        match self.0.remove(&monomial).unwrap_or(0) + coefficient {
            0 => None,
            sum => self.0.insert(monomial, sum),
        };
    }
}

impl From<i128> for Poly {
    fn from(constant: i128) -> Self {
        Self::term(Vec::new(), constant)
    }
}

impl From<Atom> for Poly {
    fn from(atom: Atom) -> Self {
        Self::term(vec![atom], 1)
    }
}

impl From<&Poly> for Poly {
    fn from(poly: &Poly) -> Self {
        poly.clone()
    }
}

impl<T: Into<Poly>> Add<T> for Poly {
    type Output = Poly;
    fn add(mut self, other: T) -> Poly {
        other.into().0.into_iter().for_each(|(monomial, c)| self.accumulate(monomial, c));
        self
    }
}

impl Neg for Poly {
    type Output = Poly;
    fn neg(mut self) -> Poly {
        self.0.values_mut().for_each(|coefficient| *coefficient = -*coefficient);
        self
    }
}

impl<T: Into<Poly>> Sub<T> for Poly {
    type Output = Poly;
    fn sub(self, other: T) -> Poly {
        self.add(other.into().neg())
    }
}

impl<T: Into<Poly>> Mul<T> for Poly {
    type Output = Poly;
    fn mul(self, other: T) -> Poly {
        let (other, mut product) = (other.into(), Poly::default());
        for (left, a) in self.terms() {
            for (right, b) in other.terms() {
                let mut monomial = [&left[..], &right[..]].concat();
                monomial.sort();
                product.accumulate(monomial, a * b);
            }
        }
        product
    }
}

impl std::iter::Sum for Poly {
    fn sum<I: Iterator<Item = Poly>>(terms: I) -> Poly {
        terms.fold(Poly::default(), Add::add)
    }
}
