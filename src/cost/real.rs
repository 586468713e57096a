//! Numbers that may depend on sizes which are known only at run time.
//!
//! The cost model is written once, on `Real`. The search runs it on guessed sizes, where it is plain
//! arithmetic. Run on unknown sizes inside `record`, it leaves the formula that the guard evaluates.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Add, AddAssign, Div, Mul, Sub};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Real {
    /// The value at the guessed sizes.
    typical: f64,
    /// `None` for a constant.
    term: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
}

/// One step of a formula. Operands are the positions of earlier steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// The bits of a finite `f64`.
    Constant(u64),
    Input(usize),
    Apply(Operator, u32, u32),
    /// The third operand if the first is less than the second, else the fourth.
    IfLess([u32; 4]),
}

/// Straight-line arithmetic on doubles, which neither overflows nor divides by zero.
#[derive(Clone, Debug, Default)]
pub struct Formula {
    pub terms: Vec<Term>,
    pub results: Vec<u32>,
}

#[derive(Default)]
struct Recording {
    /// Each with the least and the greatest value that it can have.
    terms: Vec<(Term, [f64; 2])>,
    positions: HashMap<Term, u32>,
}

thread_local! {
    static RECORDING: RefCell<Recording> = RefCell::default();
}

fn intern(term: Term, range: [f64; 2]) -> u32 {
    RECORDING.with_borrow_mut(|Recording { terms, positions }| {
        *positions.entry(term).or_insert_with(|| {
            terms.push((term, range));
            terms.len() as u32 - 1
        })
    })
}

/// The formula for the results of `compute`, with only the terms that they need.
pub fn record(compute: impl FnOnce() -> Vec<Real>) -> Formula {
    RECORDING.take();
    let results: Vec<_> = compute().into_iter().map(Real::position).collect();
    let recorded = RECORDING.take().terms;
    let mut needed = vec![false; recorded.len()];
    results.iter().for_each(|&result| needed[result as usize] = true);
    for (position, (term, _)) in recorded.iter().enumerate().rev() {
        if needed[position] {
            term.operands().into_iter().for_each(|operand| needed[operand as usize] = true);
        }
    }
    let (mut terms, mut moved) = (Vec::new(), vec![0; recorded.len()]);
    for (position, (term, _)) in recorded.iter().enumerate().filter(|(own, _)| needed[*own]) {
        moved[position] = terms.len() as u32;
        terms.push(term.map(|operand| moved[operand as usize]));
    }
    Formula { terms, results: results.into_iter().map(|result| moved[result as usize]).collect() }
}

impl Operator {
    fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Operator::Add => a + b,
            Operator::Sub => a - b,
            Operator::Mul => a * b,
            Operator::Div => a / b,
            Operator::Min => a.min(b),
            Operator::Max => a.max(b),
        }
    }
}

impl Term {
    pub fn operands(self) -> Vec<u32> {
        match self {
            Term::Apply(_, a, b) => vec![a, b],
            Term::IfLess(operands) => operands.into(),
            _ => Vec::new(),
        }
    }

    pub(super) fn map(self, mut change: impl FnMut(u32) -> u32) -> Self {
        match self {
            Term::Apply(operator, a, b) => Term::Apply(operator, change(a), change(b)),
            Term::IfLess(operands) => Term::IfLess(operands.map(change)),
            leaf => leaf,
        }
    }
}

impl Formula {
    pub fn evaluate(&self, inputs: &[f64]) -> Vec<f64> {
        let mut values = Vec::<f64>::new();
        for term in &self.terms {
            let value = |position: u32| values[position as usize];
            values.push(match *term {
                Term::Constant(bits) => f64::from_bits(bits),
                Term::Input(index) => inputs[index],
                Term::Apply(operator, a, b) => operator.apply(value(a), value(b)),
                Term::IfLess([a, b, then, otherwise]) => {
                    value(if value(a) < value(b) { then } else { otherwise })
                }
            });
        }
        self.results.iter().map(|&result| values[result as usize]).collect()
    }
}

impl Real {
    /// An input of the formula that is being recorded, which lies in `range`.
    pub fn input(index: usize, typical: f64, range: [f64; 2]) -> Self {
        Self { typical, term: Some(intern(Term::Input(index), range)) }
    }

    pub fn typical(self) -> f64 {
        self.typical
    }

    fn position(self) -> u32 {
        self.term.unwrap_or_else(|| {
            assert!(self.typical.is_finite(), "a formula holds no infinity");
            intern(Term::Constant(self.typical.to_bits()), [self.typical; 2])
        })
    }

    fn range(self) -> [f64; 2] {
        match self.term {
            Some(position) => RECORDING.with_borrow(|own| own.terms[position as usize].1),
            None => [self.typical; 2],
        }
    }

    #[inline]
    fn apply(self, operator: Operator, other: Self) -> Self {
        match (self.term, other.term) {
            (None, None) => operator.apply(self.typical, other.typical).into(),
            _ => self.record(operator, other),
        }
    }

    fn record(self, operator: Operator, other: Self) -> Self {
        use Operator::*;
        let (ours, theirs) = (self.range(), other.range());
        match (operator, ours, theirs) {
            (Add | Sub, _, [0.0, 0.0]) | (Mul | Div, _, [1.0, 1.0]) => return self,
            (Add, [0.0, 0.0], _) | (Mul, [1.0, 1.0], _) => return other,
            (Mul | Div, [0.0, 0.0], _) | (Mul, _, [0.0, 0.0]) => return 0.0.into(),
            (Min | Max, ..) if self == other => return self,
            (Div, ..) if self == other => return 1.0.into(),
            (Min | Max, ..) if ours[1] <= theirs[0] => {
                return if operator == Min { self } else { other };
            }
            (Min | Max, ..) if theirs[1] <= ours[0] => {
                return if operator == Min { other } else { self };
            }
            (Div, ..) if other.term.is_none() => return self * (1.0 / other.typical),
            (Div, ..) => assert!(theirs[0] > 0.0, "a divisor is positive"),
            (Sub, ..) if other.term.is_none() => return self + -other.typical,
            _ => {}
        }
        if let Some(merged) = self.with_constants_merged(operator, other) {
            return merged;
        }
        let corners = ours.map(|a| theirs.map(|b| operator.apply(a, b)));
        let extreme = |pick: fn(f64, f64) -> f64| {
            corners.as_flattened().iter().copied().reduce(pick).expect("four")
        };
        let mut operands = [self.position(), other.position()];
        if !matches!(operator, Sub | Div) {
            // A constant comes last.
            operands.sort_by_key(|&own| (matches!(term_at(own), Term::Constant(_)), own));
        }
        let term = Term::Apply(operator, operands[0], operands[1]);
        Self {
            typical: operator.apply(self.typical, other.typical),
            term: Some(intern(term, [extreme(f64::min), extreme(f64::max)])),
        }
    }

    /// `(x op a) op b` as `x op (a op b)`, for constants `a` and `b`.
    fn with_constants_merged(self, operator: Operator, other: Self) -> Option<Self> {
        let (varying, constant) = if self.term.is_none() { (other, self) } else { (self, other) };
        let Term::Apply(inner, x, a) = term_at(varying.term?) else { return None };
        let Term::Constant(a) = term_at(a) else { return None };
        let merges = inner == operator
            && constant.term.is_none()
            && !matches!(operator, Operator::Sub | Operator::Div);
        merges.then(|| {
            let joined = operator.apply(f64::from_bits(a), constant.typical);
            let merged =
                Self { typical: varying.typical, term: Some(x) }.record(operator, joined.into());
            Self { typical: operator.apply(self.typical, other.typical), ..merged }
        })
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        self.apply(Operator::Min, other.into())
    }

    pub fn max(self, other: impl Into<Self>) -> Self {
        self.apply(Operator::Max, other.into())
    }

    /// `then` where this is less than `other`, else `otherwise`. Only what can be needed is computed.
    pub fn if_less(
        self,
        other: impl Into<Self>,
        then: impl FnOnce() -> Self,
        otherwise: impl FnOnce() -> Self,
    ) -> Self {
        let other = other.into();
        let (ours, theirs) = (self.range(), other.range());
        if ours[1] < theirs[0] {
            return then();
        } else if theirs[1] <= ours[0] {
            return otherwise();
        }
        let (then, otherwise) = (then(), otherwise());
        if then == otherwise {
            return then;
        }
        let (first, second) = (then.range(), otherwise.range());
        let term = Term::IfLess([self, other, then, otherwise].map(Self::position));
        Self {
            typical: if self.typical < other.typical { then.typical } else { otherwise.typical },
            term: Some(intern(term, [first[0].min(second[0]), first[1].max(second[1])])),
        }
    }
}

fn term_at(position: u32) -> Term {
    RECORDING.with_borrow(|own| own.terms[position as usize].0)
}

impl From<f64> for Real {
    fn from(constant: f64) -> Self {
        Self { typical: constant, term: None }
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<T: Into<Real>> $name<T> for Real {
            type Output = Real;
            #[inline]
            fn $method(self, other: T) -> Real {
                self.apply(Operator::$name, other.into())
            }
        }

        impl $name<Real> for f64 {
            type Output = Real;
            #[inline]
            fn $method(self, other: Real) -> Real {
                Real::from(self).apply(Operator::$name, other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<T: Into<Real>> AddAssign<T> for Real {
    fn add_assign(&mut self, other: T) {
        *self = *self + other;
    }
}

impl std::iter::Sum for Real {
    fn sum<I: Iterator<Item = Real>>(terms: I) -> Real {
        terms.fold(0.0.into(), Add::add)
    }
}

impl std::iter::Product for Real {
    fn product<I: Iterator<Item = Real>>(factors: I) -> Real {
        factors.fold(1.0.into(), Mul::mul)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[expect(clippy::eq_op, reason = "a formula may divide a term by itself")]
    fn sample(n: Real, m: Real) -> Real {
        let tile = n.min(32.0).min(48.0) * 2.0 * 4.0 - 1.0 + 1.0;
        let spills = (tile * m).if_less(4096.0, || n / m, || (n - 1.0).max(0.0) * m);
        tile.if_less(1000.0, || spills + n / n, || unreachable!("the tile is bounded")) / 4.0
    }

    proptest! {
        #[test]
        fn a_formula_gives_what_plain_numbers_do(n in 1..5000, m in 1..5000) {
            let [n, m] = [n, m].map(f64::from);
            let size = |index| Real::input(index, 100.0, [1.0, 1e9]);
            let formula = record(|| vec![sample(size(0), size(1))]);
            let (recorded, plain) = (formula.evaluate(&[n, m])[0], sample(n.into(), m.into()).typical());
            prop_assert!((recorded / plain - 1.0).abs() < 1e-12);
        }
    }
}
