//! Interval arithmetic, symbolic for guards and numeric for proofs that nothing overflows.

use super::{Atom, Cond, Poly};
use serde::{Deserialize, Serialize};

/// Both ends are included.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interval {
    pub low: Poly,
    pub high: Poly,
}

impl Interval {
    pub fn point(value: Poly) -> Self {
        Self { low: value.clone(), high: value }
    }

    pub fn hull(all: &[Interval]) -> Self {
        Self {
            low: Poly::min(all.iter().map(|each| each.low.clone())),
            high: Poly::max(all.iter().map(|each| each.high.clone())),
        }
    }

    /// The number of integers in it.
    pub fn length(&self) -> Poly {
        self.high.clone() - &self.low + 1
    }

    /// The nearest value to `value` in the interval.
    pub fn clamp(&self, value: Poly) -> Poly {
        Poly::min([Poly::max([value, self.low.clone()]), self.high.clone()])
    }

    fn times(&self, other: &Interval) -> Self {
        if other.low == other.high
            && let Some(factor) = other.low.as_constant()
        {
            let (low, high) = (self.low.clone() * factor, self.high.clone() * factor);
            return if factor < 0 { Self { low: high, high: low } } else { Self { low, high } };
        }
        let corners = [&self.low, &self.high]
            .map(|own| [&other.low, &other.high].map(|theirs| Self::point(own.clone() * theirs)));
        Self::hull(corners.as_flattened())
    }

    /// This range of `value`, cut by a test that compares `value` with something fixed.
    fn where_holds(self, test: &Cond, value: &Poly) -> Self {
        let Cond::NonNegative(slack) = test else { return self };
        match [value.clone() - slack, value.clone() + slack] {
            [least, _] if !least.varies() => Self { low: Poly::max([self.low, least]), ..self },
            [_, most] if !most.varies() => Self { high: Poly::min([self.high, most]), ..self },
            _ => self,
        }
    }

    /// The values of `poly` while each iterator ranges over its interval in `iterators`.
    ///
    /// Exact where each iterator occurs once after collecting its factors.
    pub fn of(poly: &Poly, iterators: &[Interval]) -> Self {
        let each =
            |all: &[Poly]| all.iter().map(|poly| Self::of(poly, iterators)).collect::<Vec<_>>();
        let ends = |all: Vec<Interval>, pick: fn(Vec<Poly>) -> Poly| {
            let (lows, highs) = all.into_iter().map(|each| (each.low, each.high)).unzip();
            Self { low: pick(lows), high: pick(highs) }
        };
        let of_atom = |atom: &Atom| match atom {
            Atom::Iter(depth) => iterators[*depth].clone(),
            Atom::Floor(dividend, by) => {
                let range = Self::of(dividend, iterators);
                Self { low: range.low.floor(*by), high: range.high.floor(*by) }
            }
            Atom::Min(all) => ends(each(all), Poly::min),
            Atom::Max(all) => ends(each(all), Poly::max),
            Atom::Select(select) => Self::hull(&[
                Self::of(&select.1, iterators).where_holds(&select.0, &select.1),
                Self::of(&select.2, iterators).where_holds(&!select.0.clone(), &select.2),
            ]),
            Atom::Param(_) | Atom::Var(_) => Self::point(atom.clone().into()),
        };
        let mut sum = Self::point(Poly::default());
        for (monomial, factor) in with_saturations(poly).grouped_by(Atom::varies) {
            let term =
                monomial.iter().fold(Self::point(factor), |term, atom| of_atom(atom).times(&term));
            sum = Self { low: sum.low + term.low, high: sum.high + term.high };
        }
        sum
    }
}

/// Turns `x - min(x, c)`, which is how LLVM clamps at zero, into a form in which `x` occurs once.
fn with_saturations(poly: &Poly) -> Poly {
    let groups = poly.grouped_by(Atom::varies);
    let saturated = |(monomial, factor): (&Vec<Atom>, &Poly)| {
        let [atom @ Atom::Min(arms)] = &monomial[..] else { return None };
        let mut moving = arms.iter().filter(|arm| arm.varies());
        let (Some(arm), None) = (moving.next(), moving.next()) else { return None };
        let cancels =
            (arm.clone() * factor).grouped_by(Atom::varies).into_iter().all(|(key, own)| {
                key.is_empty() || groups.get(&key).is_some_and(|other| (own + other).is_zero())
            });
        let moved = Poly::min(arms.iter().map(|each| each.clone() - arm)) + arm;
        cancels.then(|| (moved - Poly::from(atom.clone())) * factor)
    };
    groups.iter().filter_map(saturated).fold(poly.clone(), |sum, change| sum + change)
}

/// A bound on the magnitude of each parameter, iterator and variable.
pub type Range<'a> = &'a dyn Fn(&Atom) -> i128;

impl Poly {
    /// A bound on the magnitude of the value and of each partial sum.
    pub fn reach(&self, range: Range) -> i128 {
        let largest = |all: &[Poly]| all.iter().map(|poly| poly.reach(range)).max().unwrap_or(0);
        let of_atom = |atom: &Atom| match atom {
            Atom::Floor(dividend, by) => dividend.reach(range) / by + 1,
            Atom::Min(all) | Atom::Max(all) => largest(all),
            Atom::Select(select) => select.1.reach(range).max(select.2.reach(range)),
            _ => range(atom),
        };
        let term = |(monomial, coefficient): (&Vec<Atom>, i128)| {
            monomial.iter().map(of_atom).fold(coefficient.abs(), |a, b| a.saturating_mul(b.max(1)))
        };
        self.terms().map(term).fold(0, i128::saturating_add)
    }

    /// A bound on the magnitude of every intermediate result; `i128::MAX` if there is none.
    pub fn magnitude(&self, range: Range) -> i128 {
        let inside = |atom: &Atom| match atom {
            Atom::Floor(dividend, by) => dividend.magnitude(range).saturating_add(*by),
            Atom::Min(all) | Atom::Max(all) => {
                all.iter().map(|poly| poly.magnitude(range)).max().unwrap_or(0)
            }
            Atom::Select(s) => {
                s.0.magnitude(range).max(s.1.magnitude(range)).max(s.2.magnitude(range))
            }
            _ => 0,
        };
        self.terms()
            .flat_map(|(monomial, _)| monomial)
            .map(inside)
            .fold(self.reach(range), i128::max)
    }
}

impl Cond {
    pub fn magnitude(&self, range: Range) -> i128 {
        self.polys().iter().map(|poly| poly.magnitude(range)).max().unwrap_or(0)
    }
}

/// Where two ranges of addresses share no byte.
pub fn apart(a: &Interval, b: &Interval) -> Cond {
    Cond::any([Cond::less(&a.high, &b.low), Cond::less(&b.high, &a.low)])
}
