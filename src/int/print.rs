//! Symbolic integers as C-like text.

use super::{Atom, Cond, Poly};

/// The name of each parameter, iterator and variable.
pub type Names<'a> = &'a dyn Fn(&Atom) -> String;

impl Atom {
    fn text(&self, names: Names) -> String {
        let list = |all: &[Poly]| all.iter().map(|p| p.text(names)).collect::<Vec<_>>().join(", ");
        match self {
            Atom::Floor(dividend, by) => format!("floor({}, {by})", dividend.text(names)),
            Atom::Min(all) => format!("min({})", list(all)),
            Atom::Max(all) => format!("max({})", list(all)),
            Atom::Select(s) => {
                format!("({} ? {} : {})", s.0.text(names), s.1.text(names), s.2.text(names))
            }
            _ => names(self),
        }
    }
}

impl Poly {
    pub fn text(&self, names: Names) -> String {
        let mut terms: Vec<_> = self.terms().collect();
        terms.sort_by_key(|(monomial, coefficient)| (monomial.is_empty(), *coefficient < 0));
        let mut text = String::new();
        for (monomial, coefficient) in terms {
            text += match (text.is_empty(), coefficient < 0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            let number = (coefficient.abs() != 1 || monomial.is_empty())
                .then(|| coefficient.abs().to_string());
            let factors = number.into_iter().chain(monomial.iter().map(|atom| atom.text(names)));
            text += &factors.collect::<Vec<_>>().join("*");
        }
        if text.is_empty() { "0".into() } else { text }
    }

    /// `self RELATION 0`, with the negative terms moved to the right.
    fn compared(&self, relation: &str, names: Names) -> String {
        let positive = |(monomial, c): (&Vec<Atom>, i128)| Poly::term(monomial.clone(), c.max(0));
        let left: Poly = self.terms().map(positive).sum();
        format!("{} {relation} {}", left.text(names), (left.clone() - self).text(names))
    }
}

impl Cond {
    pub fn text(&self, names: Names) -> String {
        let joined = |parts: &[Cond], connective: &str| {
            let part = |part: &Cond| match part {
                Cond::All(_) | Cond::Any(_) => format!("({})", part.text(names)),
                _ => part.text(names),
            };
            parts.iter().map(part).collect::<Vec<_>>().join(connective)
        };
        match (self.as_bool(), self) {
            (Some(truth), _) => truth.to_string(),
            (_, Cond::NonNegative(value)) => value.compared(">=", names),
            (_, Cond::Zero(value)) => value.compared("==", names),
            (_, Cond::NonZero(value)) => value.compared("!=", names),
            (_, Cond::All(parts)) => joined(parts, " && "),
            (_, Cond::Any(parts)) => joined(parts, " || "),
        }
    }
}
