//! Array shapes from byte offsets, by symbolic division.
//!
//! The result is exact as arithmetic: `offset = shift + Σ subscript * stride`. Whether different
//! subscripts are different cells is for the guard to check.

use crate::int::{Atom, Monomial, Poly, divide, gcd, leading};

/// A constant stride makes a dimension if it spans at least this many of the next one's steps.
const SHORTEST_CONSTANT_ROW: i128 = 8;

#[derive(Debug, PartialEq)]
pub struct Shape {
    /// The last is the element size.
    pub strides: Vec<Poly>,
    pub shift: Poly,
    /// For each offset.
    pub subscripts: Vec<Vec<Poly>>,
}

pub fn degree(poly: &Poly) -> usize {
    poly.terms().map(|(monomial, _)| monomial.len()).max().unwrap_or(0)
}

/// Each term goes to the nearest multiple, so that `1001*i - 999` is `[i - 1][i + 1]` in rows of 1000.
fn divide_by_constant(dividend: &Poly, divisor: i128) -> (Poly, Poly) {
    let nearest = |(monomial, c): (&Monomial, i128)| {
        Poly::term(monomial.clone(), (2 * c.abs() + divisor - 1) / (2 * divisor) * c.signum())
    };
    let quotient: Poly = dividend.terms().map(nearest).sum();
    (quotient.clone(), dividend.clone() - quotient * divisor)
}

/// The factor of each iterator, and of each quotient or extreme of iterators.
fn steps(offsets: &[Poly]) -> Vec<Poly> {
    let groups = offsets.iter().flat_map(|offset| offset.grouped_by(Atom::varies));
    groups.filter(|(monomial, _)| !monomial.is_empty()).map(|(_, factor)| factor).collect()
}

/// Of several divisions, the one that spreads the iterators over the fewest subscripts.
fn simplest(
    candidates: impl Iterator<Item = (Poly, Vec<(Poly, Poly)>)>,
) -> Option<(Poly, Vec<(Poly, Poly)>)> {
    candidates.min_by_key(|(stride, parts)| {
        let spread: usize = parts.iter().map(|(q, r)| steps(&[q.clone(), r.clone()]).len()).sum();
        (spread, stride.terms().count(), stride.constant())
    })
}

/// Whether `delinearize` accepts the offset: no iterator is multiplied by another.
pub fn is_linear(offset: &Poly) -> bool {
    offset
        .grouped_by(Atom::varies)
        .keys()
        .all(|monomial| Poly::term(monomial.clone(), 1).is_affine())
}

/// The remainders in some offsets, each hidden behind the variable with its position.
///
/// `i % 64` is `i - 64 * floor(i / 64)`, which must not be split into a row and a column.
#[derive(Default)]
struct Remainders(Vec<Poly>);

impl Remainders {
    fn hide(&mut self, offset: &Poly) -> Poly {
        for (monomial, factor) in offset.grouped_by(Atom::varies) {
            let [Atom::Floor(dividend, by)] = &monomial[..] else { continue };
            if factor.content() % by != 0 {
                continue;
            }
            let (remainder, scale) = (dividend.modulo(*by), -factor.floor(*by));
            let rest = offset.clone() - remainder.clone() * &scale;
            if rest
                .grouped_by(Atom::varies)
                .keys()
                .all(|own| own.is_empty() || !remainder.grouped_by(Atom::varies).contains_key(own))
            {
                let variable = Poly::var(self.0.len() as u32);
                self.0.push(self.show(&remainder));
                return self.hide(&(rest + variable * scale));
            }
        }
        offset.clone()
    }

    fn show(&self, poly: &Poly) -> Poly {
        poly.substitute(&|atom| match atom {
            Atom::Var(index) => Some(self.0[*index as usize].clone()),
            _ => None,
        })
    }
}

/// Finds one shape for all `offsets`. `width` divides the size of every access.
///
/// `overhang(k, remainder, stride)` is -1 or 1 if offset `k`'s remainder is known to lie wholly
/// before or after its row.
pub fn delinearize<E>(
    offsets: &[Poly],
    width: i128,
    constant_rows: bool,
    overhang: &mut dyn FnMut(usize, &Poly, &Poly) -> Result<i128, E>,
) -> Result<Option<Shape>, E> {
    let mut remainders = Remainders::default();
    let mut rests: Vec<_> = offsets.iter().map(|offset| remainders.hide(offset)).collect();
    let mut shape = Shape {
        strides: Vec::new(),
        shift: Poly::default(),
        subscripts: vec![Vec::new(); offsets.len()],
    };
    loop {
        let steps = steps(&rests);
        let highest = steps.iter().map(degree).max().unwrap_or(0);
        let chosen = if highest > 0 {
            simplest(steps.iter().filter(|step| degree(step) == highest).map(|step| {
                let primitive = (step.clone() * leading(step).1.signum()).floor(step.content());
                let parts: Vec<_> = rests.iter().map(|rest| divide(rest, &primitive)).collect();
                let scale = parts
                    .iter()
                    .fold(0, |scale, (quotient, _)| gcd(scale, quotient.content()))
                    .max(1);
                (
                    primitive * scale,
                    parts
                        .into_iter()
                        .map(|(quotient, rest)| (quotient.floor(scale), rest))
                        .collect(),
                )
            }))
        } else {
            let sizes = || steps.iter().map(|step| step.constant().abs());
            let largest = sizes().max().unwrap_or(0);
            let rows = sizes().filter(|&size| {
                constant_rows && size >= SHORTEST_CONSTANT_ROW * width && size * 4 >= largest
            });
            let apart = |&size: &i128| sizes().all(|own| own * 2 > size || own * 4 <= size);
            let divided = |size: i128| {
                (size.into(), rests.iter().map(|rest| divide_by_constant(rest, size)).collect())
            };
            simplest(rows.filter(apart).map(divided))
        };
        let Some((stride, parts)) = chosen else { break };
        if shape.strides.len() == crate::limits::DEPTH {
            return Ok(None);
        }
        // Nothing tells `w - k` from `k - w` but that loops mostly walk forward.
        let forward = parts
            .iter()
            .flat_map(|(quotient, _)| self::steps(std::slice::from_ref(quotient)))
            .any(|step| step.constant() >= 0);
        let sign = if forward || stride.without_constant().terms().all(|(_, factor)| factor > 0) {
            1
        } else {
            -1
        };
        let stride = stride * sign;
        for (k, (quotient, rest)) in parts.into_iter().enumerate() {
            let carry = overhang(k, &remainders.show(&rest), &stride)?;
            shape.subscripts[k].push(quotient * sign + carry);
            rests[k] = rest - stride.clone() * carry;
        }
        shape.strides.push(stride);
    }
    if let Some(first) = rests.first() {
        let common = |monomial: &Monomial| {
            rests.iter().all(|rest| {
                rest.filter(|own| own == monomial) == first.filter(|own| own == monomial)
            })
        };
        shape.shift = first.filter(|monomial| {
            !monomial.is_empty() && !monomial.iter().any(Atom::varies) && common(monomial)
        });
        shape.shift = shape.shift + first.constant().rem_euclid(width);
    }
    let rests: Vec<_> = rests.into_iter().map(|rest| rest - &shape.shift).collect();
    let element = rests.iter().fold(width, |element, rest| gcd(element, rest.content()));
    shape.strides.push(element.into());
    shape
        .subscripts
        .iter_mut()
        .zip(rests)
        .for_each(|(subscripts, rest)| subscripts.push(rest.floor(element)));
    shape.subscripts.iter_mut().flatten().for_each(|each| *each = remainders.show(each));
    let linear = shape
        .subscripts
        .iter()
        .all(|subscripts| steps(subscripts).iter().all(|step| degree(step) == 0));
    Ok(linear.then_some(shape))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn shape(offsets: &[Poly]) -> Shape {
        delinearize::<()>(offsets, 8, true, &mut |_, _, _| Ok(0)).unwrap().unwrap()
    }

    #[test]
    fn three_dimensions() {
        let ([i, j, k], [m, o]) = ([0, 1, 2].map(Poly::iter), [0, 1].map(Poly::param));
        let found = shape(&[((i.clone() * &m + &j) * &o + &k) * 8]);
        assert_eq!(found.strides, [m * &o * 8, o * 8, 8.into()]);
        assert_eq!(found.subscripts, [[i, j, k]]);
    }

    #[test]
    fn a_diagonal_takes_the_rows_of_the_other_accesses() {
        let [i, k] = [0, 1].map(Poly::iter);
        for row in [Poly::param(0), 1000.into()] {
            let found = shape(&[(i.clone() * &row + &i) * 8, (k.clone() * &row + &i) * 8]);
            assert_eq!(found.subscripts, [[i.clone(), i.clone()], [k.clone(), i.clone()]]);
        }
    }

    #[test]
    fn a_remainder_is_one_subscript() {
        let [i, j] = [0, 1].map(Poly::iter);
        assert_eq!(shape(&[i.modulo(64) * 8]).subscripts, [[i.modulo(64)]]);
        let found = shape(&[(i.modulo(3) * 64 + j.modulo(64)) * 8]);
        assert_eq!(found.subscripts, [[i.modulo(3), j.modulo(64)]]);
    }

    #[test]
    fn a_size_that_is_a_difference() {
        let ([y, x], [w, k]) = ([0, 1].map(Poly::iter), [0, 1].map(Poly::param));
        let row = w - k + 1;
        assert_eq!(shape(&[(y * &row + x) * 8]).strides[0], row * 8);
    }

    fn polynomial(atoms: [Atom; 3]) -> impl Strategy<Value = Poly> {
        let term = (prop::sample::subsequence(vec![0, 1, 2], 0..3), -9_i128..10);
        prop::collection::vec(term, 1..5).prop_map(move |terms| {
            terms
                .into_iter()
                .map(|(picks, factor)| {
                    Poly::term(picks.iter().map(|&k| atoms[k].clone()).collect(), factor)
                })
                .sum()
        })
    }

    proptest! {
        #[test]
        fn division_is_exact(
            dividend in polynomial([Atom::Iter(0), Atom::Param(0), Atom::Param(1)]),
            divisor in polynomial([0, 1, 2].map(Atom::Param)),
        ) {
            prop_assume!(!divisor.is_zero());
            let (quotient, remainder) = divide(&dividend, &divisor);
            prop_assert_eq!(quotient * &divisor + remainder, dividend.clone());
            prop_assert_eq!(divide(&(dividend.clone() * &divisor), &divisor), (dividend, Poly::default()));
        }

        #[test]
        fn a_shape_gives_back_its_offsets(
            offsets in prop::collection::vec(polynomial([Atom::Iter(0), Atom::Param(0), Atom::Param(1)]), 1..4),
        ) {
            let Ok(Some(found)) = delinearize::<()>(&offsets, 4, true, &mut |k, _, _| Ok(k as i128 - 1)) else { return Ok(()) };
            for (offset, subscripts) in offsets.iter().zip(found.subscripts) {
                let sum: Poly = subscripts.into_iter().zip(&found.strides).map(|(subscript, stride)| subscript * stride).sum();
                prop_assert_eq!(&(sum + &found.shift), offset);
            }
        }
    }
}
