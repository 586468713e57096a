//! The division of polynomials.

use super::{Monomial, Poly};

/// The greatest term in graded lexicographic order.
pub fn leading(poly: &Poly) -> (&Monomial, i128) {
    let order = |(monomial, _): &(&Monomial, i128)| {
        (monomial.len(), monomial.iter().rev().cloned().collect::<Vec<_>>())
    };
    poly.terms().max_by_key(order).expect("a stride is not zero")
}

fn without(monomial: &Monomial, factor: &Monomial) -> Option<Monomial> {
    let mut rest = monomial.clone();
    for atom in factor {
        rest.remove(rest.iter().position(|own| own == atom)?);
    }
    Some(rest)
}

/// The quotient and the remainder of the division by a polynomial in the parameters.
pub fn divide(dividend: &Poly, divisor: &Poly) -> (Poly, Poly) {
    let (lead, factor) = leading(divisor);
    let (mut quotient, mut remainder) = (Poly::default(), dividend.clone());
    let divisible = |(monomial, coefficient): (&Monomial, i128)| {
        without(monomial, lead)
            .filter(|_| coefficient % factor == 0)
            .map(|rest| Poly::term(rest, coefficient / factor))
    };
    while let Some(term) = { remainder.terms().find_map(divisible) } {
        remainder = remainder - term.clone() * divisor;
        quotient = quotient + term;
    }
    (quotient, remainder)
}
