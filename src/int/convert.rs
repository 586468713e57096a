//! Symbolic integers to isl and back.
//!
//! Iterators are the dimensions of a set; parameters and variables are isl parameters.

use super::{Atom, Cond, Interval, Poly};
use crate::isl::{
    Aff, BasicSet, Dim, Id, LocalSpace, Map, MultiAff, PwAff, PwMultiAff, Set, Space, Val,
};
use crate::refusal::{Cause, Refusal, Result};

/// Exact bounds take an integer program for each piece.
const MOST_STEPPED_PIECES: usize = 4;

impl Atom {
    pub fn id(&self) -> Id {
        match self {
            Atom::Param(index) => Id::new(&format!("p{index}")),
            Atom::Var(index) => Id::new(&format!("c{index}")),
            _ => panic!("only parameters and variables have names"),
        }
    }

    /// The inverse of `id`.
    pub fn named(name: &str) -> Self {
        let index = name[1..].parse().expect("a name from `Atom::id`");
        if name.starts_with('p') { Atom::Param(index) } else { Atom::Var(index) }
    }
}

impl Poly {
    /// This affine polynomial as a function on `dims` iterators.
    pub fn to_isl(&self, dims: usize) -> PwAff {
        let (mut space, mut linear, mut pieces) = (Space::of_set(dims), Vec::new(), Vec::new());
        let mut parameters = 0;
        for (monomial, coefficient) in self.terms() {
            let reduce = |all: &[Poly], pick: fn(&PwAff, &PwAff) -> PwAff| {
                all[1..].iter().fold(all[0].to_isl(dims), |a, b| pick(&a, &b.to_isl(dims)))
            };
            let piece = match &monomial[..] {
                [] => continue,
                [Atom::Iter(depth)] => {
                    linear.push((Dim::In, *depth, coefficient));
                    continue;
                }
                [name @ (Atom::Param(_) | Atom::Var(_))] => {
                    space = space.add_param_id(&name.id());
                    linear.push((Dim::Param, parameters, coefficient));
                    parameters += 1;
                    continue;
                }
                [Atom::Floor(poly, by)] => poly.to_isl(dims).scale_down_val(&Val::new(*by)).floor(),
                [Atom::Min(all)] => reduce(all, PwAff::min),
                [Atom::Max(all)] => reduce(all, PwAff::max),
                [Atom::Select(select)] => {
                    let holds = select.0.to_isl(dims);
                    let then = select.1.to_isl(dims).intersect_domain(&holds);
                    then.union_add(&select.2.to_isl(dims).subtract_domain(&holds))
                }
                _ => panic!("a product is not affine"),
            };
            pieces.push(piece.scale_val(&Val::new(coefficient)));
        }
        let mut aff =
            Aff::val_on_domain(&LocalSpace::from_space(&space), &Val::new(self.constant()));
        for (kind, position, coefficient) in linear {
            aff = aff.set_coefficient_val(kind, position, &Val::new(coefficient));
        }
        pieces.iter().fold(PwAff::from_aff(&aff), |sum, piece| sum.add(piece))
    }

    /// The value of `aff`, rounded down.
    pub fn from_isl(aff: &Aff) -> Result<Self> {
        let integer = |value: Val| value.integer()?.ok_or_else(|| Refusal::internal("a fraction"));
        let denominator = aff.get_denominator_val();
        let scaled = |value: Val| integer(value.mul(&denominator));
        let mut sum = Poly::from(scaled(aff.get_constant_val())?);
        for kind in [Dim::Param, Dim::In, Dim::Div] {
            for position in 0..aff.dim(kind)? {
                let coefficient = scaled(aff.get_coefficient_val(kind, position))?;
                let atom = match kind {
                    _ if coefficient == 0 => continue,
                    Dim::Param => Atom::named(&aff.get_dim_name(kind, position)?).into(),
                    Dim::In => Poly::iter(position),
                    _ => Self::from_isl(&aff.get_div(position))?,
                };
                sum = sum + atom * coefficient;
            }
        }
        Ok(sum.floor(integer(denominator)?))
    }

    pub fn all_from_isl(functions: &MultiAff) -> Result<Vec<Self>> {
        (0..functions.size()?).map(|position| Self::from_isl(&functions.get_at(position))).collect()
    }
}

/// The map from `dims` iterators to `values`.
pub fn function<'a>(dims: usize, values: impl IntoIterator<Item = &'a Poly>) -> Map {
    let extend =
        |map: Map, value: &Poly| map.flat_range_product(&Map::from_pw_aff(&value.to_isl(dims)));
    values.into_iter().fold(Map::from_domain(&Set::everything(dims)), extend)
}

impl Cond {
    /// The points with `dims` iterators at which this affine condition holds.
    pub fn to_isl(&self, dims: usize) -> Set {
        match self {
            Cond::NonNegative(value) => value.to_isl(dims).nonneg_set(),
            Cond::Zero(value) => value.to_isl(dims).zero_set(),
            Cond::NonZero(value) => value.to_isl(dims).zero_set().complement(),
            Cond::All(parts) => parts
                .iter()
                .fold(Set::everything(dims), |all, part| all.intersect(&part.to_isl(dims))),
            Cond::Any(parts) => {
                parts.iter().fold(Set::nothing(dims), |any, part| any.union(&part.to_isl(dims)))
            }
        }
    }

    pub fn from_isl(set: &Set) -> Result<Self> {
        let pieces = set.compute_divs().pieces()?;
        Ok(Cond::any(pieces.iter().map(Self::from_piece).collect::<Result<Vec<_>>>()?))
    }

    /// Every existential variable of `piece` must have a known expression.
    pub fn from_piece(piece: &BasicSet) -> Result<Self> {
        let mut parts = Vec::new();
        for constraint in piece.constraints()? {
            if !constraint.is_div_constraint()? {
                let compare =
                    if constraint.is_equality()? { Cond::zero } else { Cond::non_negative };
                parts.push(compare(Poly::from_isl(&constraint.get_aff())?));
            }
        }
        Ok(Cond::all(parts))
    }

    /// For a conjunction of linear constraints, its lower and its upper bounds on `atom`.
    pub fn bounds_on(&self, atom: &Atom) -> (Vec<Poly>, Vec<Poly>) {
        let (mut lower, mut upper) = (Vec::new(), Vec::new());
        let inequalities = self.clone().conjuncts().into_iter().flat_map(|part| match part {
            Cond::NonNegative(value) => vec![value],
            Cond::Zero(value) => vec![-value.clone(), value],
            _ => Vec::new(),
        });
        for value in inequalities {
            let coefficient = value.coefficient(atom);
            let rest = value - Poly::from(atom.clone()) * coefficient;
            if coefficient > 0 {
                lower.push((-rest + (coefficient - 1)).floor(coefficient));
            } else if coefficient < 0 {
                upper.push(rest.floor(-coefficient));
            }
        }
        (lower, upper)
    }
}

/// An interval, in the parameters, that holds dimension `dim` of every point of `set`.
///
/// A piece that is empty for some parameters may widen the interval there; it never narrows it.
pub fn bounds(set: &Set, dim: usize) -> Result<Interval> {
    let line = set.outer(dim + 1)?.project_out(Dim::Out, 0, dim).remove_divs().coalesce();
    let (mut lows, mut highs) = (Vec::new(), Vec::new());
    for piece in line.pieces()? {
        let (lower, upper) = Cond::from_piece(&piece)?.bounds_on(&Atom::Iter(0));
        if lower.is_empty() || upper.is_empty() {
            return Err(Cause::MayBeEndless.into());
        }
        lows.push(Poly::max(lower));
        highs.push(Poly::min(upper));
    }
    Ok(match lows.is_empty() {
        true => Interval::point(Poly::default()),
        false => Interval { low: Poly::min(lows), high: Poly::max(highs) },
    })
}

/// `bounds`, also tight where the dimension moves in steps: `2*i + 1` with `2*i < n` ends at an odd
/// number, which for an even `n` is not `n`.
pub fn tight_bounds(set: &Set, dim: usize) -> Result<Interval> {
    let (line, loose) =
        (set.outer(dim + 1)?.project_out(Dim::Out, 0, dim).coalesce(), bounds(set, dim)?);
    if line.n_basic_set()? > MOST_STEPPED_PIECES || line.remove_divs().is_subset(&line)? {
        return Ok(loose);
    }
    let mut highs = Vec::new();
    for piece in line.pieces()? {
        let last = Map::from_range(&Set::from_basic_set(&piece)).lexmax();
        for (_, value) in PwMultiAff::from_map(&last).pieces()? {
            highs.extend(Poly::all_from_isl(&value)?);
        }
    }
    let high =
        if highs.is_empty() { loose.high } else { Poly::min([Poly::max(highs), loose.high]) };
    Ok(Interval { high, ..loose })
}
