//! The condition under which no two iterations of the root touch the same byte of an array.
//!
//! An address is `stride * x + rest`. If the terms of `rest` that are larger than the stride are all
//! multiples of one *period*, it is enough that the others span no more than the stride, and all
//! iterations together no more than the period.

use super::access::Access;
use super::forms::{Forms, Needs, Parameter, atoms};
use crate::int::{Atom, Cond, Poly, divide, gcd, leading};
use std::collections::BTreeSet;

/// A constant distance of fewer strides than this is one between iterations, not between rows.
const NEAR: i128 = 16;

fn positive(poly: &Poly) -> Poly {
    poly.clone() * leading(poly).1.signum()
}

fn is_multiple(poly: &Poly, of: &Poly) -> bool {
    divide(poly, of).1.is_zero()
}

/// Whether a factor is taken to be less than the stride.
fn is_smaller(factor: &Poly, stride: &Poly) -> bool {
    match (factor.as_constant(), stride.as_constant()) {
        (Some(factor), Some(stride)) => factor.abs() < NEAR * stride,
        (own, theirs) if own.is_some() || theirs.is_some() => own.is_some(),
        _ => leading(factor).0.len() < leading(stride).0.len() || is_multiple(stride, factor),
    }
}

/// A common divisor of factors, which the guard shows to be positive.
fn period(forms: &Forms, factors: &[Poly], needs: &mut Needs) -> Option<Poly> {
    let constants = factors.iter().map(Poly::as_constant).collect::<Option<Vec<_>>>();
    let least = factors.iter().find(|own| factors.iter().all(|other| is_multiple(other, own)));
    match (constants, least) {
        _ if factors.is_empty() => None,
        (Some(all), _) => Some(all.into_iter().fold(0, gcd).into()),
        (_, Some(least)) => Some(least.clone()),
        _ => {
            needs.extend(factors.iter().map(|own| Cond::less(0, own)));
            Some(forms.intern(Parameter::Divisor(factors.to_vec())))
        }
    }
}

/// What is left of a fixed distance without its multiples of `factors`.
fn reduced(distance: Poly, factors: &[Poly]) -> Poly {
    let mut factors = factors.to_vec();
    factors.sort_by_key(|own| std::cmp::Reverse((leading(own).0.len(), leading(own).1)));
    factors.iter().fold(distance, |rest, factor| match factor.as_constant() {
        Some(size) => {
            let whole = |own: i128| (own + size / 2).div_euclid(size) * size;
            let terms =
                rest.terms().filter(|(monomial, own)| monomial.is_empty() || own % size == 0);
            rest.clone()
                - terms
                    .map(|(monomial, own)| Poly::term(monomial.clone(), whole(own)))
                    .sum::<Poly>()
        }
        None => divide(&rest, factor).1,
    })
}

/// Whether a distance is about a whole number of strides, as that to a neighbouring row is.
fn is_strides_away(distance: &Poly, stride: &Poly) -> bool {
    stride.as_constant().is_none() && !distance.is_zero() && !divide(distance, stride).0.is_zero()
}

/// `None` if the iterations are expected to touch each other's cells. All accesses have this stride.
pub fn iterations_apart(forms: &Forms, accesses: &[&Access], stride: &Poly) -> Option<Needs> {
    let (mut needs, counter) = (Needs::new(), forms.counter(forms.flow.root));
    let stride = stride.clone() * forms.sign(stride, &mut needs)?;
    let is_symbol = |atom: &Atom| matches!(atom, Atom::Var(_));
    let (mut large, mut rests) = (Vec::new(), Vec::new());
    let reference = accesses[0].offset.filter(|monomial| !monomial.iter().any(is_symbol));
    for access in accesses {
        if access.origin.varies() {
            return None;
        }
        let (mut small, mut distance) = (Poly::default(), -reference.clone());
        for (symbols, factor) in access.offset.with(&counter, &0.into()).grouped_by(is_symbol) {
            if symbols.is_empty() {
                distance = distance + factor;
            } else if is_smaller(&factor, &stride) {
                small = small + Poly::term(symbols, 1) * factor;
            } else if !large.contains(&positive(&factor)) {
                large.push(positive(&factor));
            }
        }
        rests.push((small, distance, access.bytes()));
    }
    let reaches =
        rests.iter().filter_map(|(small, ..)| forms.bound(small, true, &mut Needs::new()));
    let row_sizes: BTreeSet<_> = reaches.flat_map(|own| atoms(&own, false)).collect();
    for (_, distance, _) in &mut rests {
        *distance = reduced(distance.clone(), &large);
        // Two columns of one array, say, that no inner loop steps between.
        let far = if stride.as_constant().is_some() && distance.as_constant().is_none() {
            distance.without_constant()
        } else {
            distance.clone()
        };
        let is_neighbour =
            is_strides_away(&far, &stride) && divide(&far, &stride).0.as_constant().is_some();
        // The far end of what the inner loops run through.
        let is_in_row = atoms(&far, false).is_subset(&row_sizes)
            && !is_strides_away(&far, &stride)
            && stride.as_constant().is_none_or(|size| far.content() < size);
        if !far.is_zero() && !is_smaller(&far, &stride) && !is_in_row && !is_neighbour {
            large.push(positive(&far));
            *distance = distance.clone() - far;
        }
    }
    let (mut lows, mut highs) = (BTreeSet::new(), BTreeSet::new());
    let mut known = std::collections::HashMap::new();
    for (small, distance, bytes) in rests {
        let ends = known.entry(small).or_insert_with_key(|small| {
            Some([forms.bound(small, false, &mut needs)?, forms.bound(small, true, &mut needs)?])
        });
        let [low, high] = ends.clone()?;
        lows.insert(low + &distance);
        highs.insert(high + distance + bytes);
    }
    let overruns = |high: &Poly, low: &Poly| {
        let excess = high.clone() - low - &stride;
        let mut terms = excess.terms().filter(|(sizes, _)| !sizes.is_empty()).peekable();
        terms.peek().is_some()
            && terms.all(|(_, factor)| factor > 0)
            && stride.as_constant().is_none()
    };
    if highs.iter().any(|high| lows.iter().any(|low| overruns(high, low))) {
        return None;
    }
    let span = Poly::max(highs) - Poly::min(lows);
    // An inner loop that steps by whole strides reaches the cells of other iterations.
    if stride.as_constant().is_some_and(|size| span.as_constant().is_none() && size < 64) {
        return None;
    }
    if let Some(period) = period(forms, &large, &mut needs) {
        if period.as_constant().zip(stride.as_constant()).is_some_and(|(own, size)| own < 2 * size)
        {
            return None;
        }
        let repeats = forms.exact_repeats(forms.flow.root, &mut needs)?;
        needs.insert(Cond::at_most(repeats * &stride + &span, period));
    }
    needs.insert(Cond::at_most(span, stride));
    (!needs.contains(&false.into())).then_some(needs)
}
