//! The cycles that it takes to bring a plan's data into each cache.

use super::Estimator;
use super::placed::Placed;
use super::profile::Reference;
use super::real::Real;
use crate::int::Poly;
use crate::model::ArrayId;
use crate::plan::{Role, Vector};
use crate::target::LINE_BYTES;
use std::collections::BTreeMap;
use std::rc::Rc;

/// References whose footprints differ by less than this share cover the same cells, up to a shift.
const ALIKE: f64 = 0.1;
/// References further apart than this many cells are taken to be as far apart as that.
const WIDEST_SHIFT: i128 = 8;

/// What some references to one array touch in one run of a loop.
struct Footprint<'r> {
    array: ArrayId,
    origin: &'r [Poly],
    lengths: Vec<Real>,
    /// Per subscript, the least and the greatest constant among the references.
    offsets: Vec<(i128, i128)>,
    bytes: f64,
    writes: bool,
    /// How often the loop runs.
    visits: Real,
    /// What one reference touches at most, where that can be less than the lengths say.
    most_cells: Option<Real>,
    /// The contiguous bytes and the number of such runs in one iteration; `None` if it is packed or
    /// one stream.
    runs: Option<(Real, Real)>,
}

fn lengths(reference: &Reference, extents: &[Real]) -> Vec<Real> {
    let length = |(factors, _): &(Vector, i128)| {
        let moves = factors.iter().zip(extents).filter(|(factor, _)| **factor != 0);
        1.0 + moves.map(|(factor, &extent)| factor.abs() as f64 * (extent - 1.0)).sum::<Real>()
    };
    let mut lengths: Vec<Real> = reference.subscripts.iter().map(length).collect();
    if reference.free_layout {
        lengths.sort_by(|a, b| a.typical().total_cmp(&b.typical()));
    }
    // A diagonal has as many rows as cells.
    let moving = |dim: &usize| reference.subscripts.iter().any(|(factors, _)| factors[*dim] != 0);
    let cells: f64 = (0..extents.len()).filter(moving).map(|dim| extents[dim].typical()).product();
    if let [outer @ .., last] = &mut lengths[..]
        && outer.iter().map(|length| length.typical()).product::<f64>() >= cells
    {
        *last = 1.0.into();
    }
    lengths
}

/// The bytes of a row and the number of rows.
fn runs(lengths: &[Real], bytes: f64) -> (Real, Real) {
    match lengths.split_last() {
        Some((&last, outer)) => (last * bytes, outer.iter().copied().product()),
        None => (bytes.into(), 1.0.into()),
    }
}

impl Footprint<'_> {
    fn lines(&self) -> Real {
        let widen = |(&length, (low, high)): (&Real, &(i128, i128))| {
            length + (high - low).min(WIDEST_SHIFT) as f64
        };
        let widened: Vec<_> = self.lengths.iter().zip(&self.offsets).map(widen).collect();
        let (run, count) = runs(&widened, self.bytes);
        let filled = self.most_cells.map_or(1.0.into(), |cells| {
            (cells / self.lengths.iter().copied().product::<Real>()).min(1.0)
        });
        (run / LINE_BYTES as f64).max(1.0) * count * filled
    }
}

/// What `group` touches in one run of its loop at `level`.
fn footprints<'r>(group: &[&Placed<'r>], level: usize) -> Vec<Footprint<'r>> {
    let mut found = Vec::<Footprint>::new();
    for placed in group {
        let packs = placed
            .path
            .iter()
            .any(|own| matches!(&own.role, Role::Run(kernel) if !kernel.packs.is_empty()));
        let visits = placed.entries(level) * placed.share;
        for reference in placed.profile.references.values().filter(|own| !own.subscripts.is_empty())
        {
            let own = lengths(reference, placed.extents(level));
            let constants = reference.subscripts.iter().map(|(_, constant)| *constant);
            let alike = |other: &&mut Footprint| {
                other.array == reference.array
                    && (other.origin == reference.origin || reference.irregular)
                    && other
                        .lengths
                        .iter()
                        .zip(&own)
                        .all(|(a, b)| (a.typical() / b.typical() - 1.0).abs() < ALIKE)
            };
            match found.iter_mut().find(alike) {
                Some(other) => {
                    for (range, own) in other.offsets.iter_mut().zip(constants) {
                        *range = (range.0.min(own), range.1.max(own));
                    }
                    other.writes |= reference.writes;
                    if visits.typical() > other.visits.typical() {
                        other.visits = visits;
                    }
                }
                None => found.push(Footprint {
                    array: reference.array,
                    origin: &reference.origin,
                    lengths: own,
                    offsets: constants.map(|constant| (constant, constant)).collect(),
                    bytes: reference.bytes,
                    writes: reference.writes,
                    visits,
                    most_cells: placed.is_skewed.then(|| placed.instances(level)),
                    runs: ((!packs || reference.writes) && !placed.sweeps(reference, level)).then(
                        || runs(&lengths(reference, placed.extents(level + 1)), reference.bytes),
                    ),
                }),
            }
        }
    }
    found
}

impl Estimator<'_> {
    /// The cycles spent filling each cache for the statements of `group`, which share `level` loops,
    /// if what those loops touch does not stay in it. `sizes` has the bytes of the folded arrays.
    pub(super) fn traffic(
        &self,
        group: &[&Placed],
        level: usize,
        sizes: &BTreeMap<ArrayId, Real>,
    ) -> [Real; 3] {
        let together = |a: &&Placed, b: &&Placed| {
            a.path.get(level).zip(b.path.get(level)).is_some_and(|(a, b)| Rc::ptr_eq(a, b))
        };
        let mut total = [Real::from(0.0); 3];
        for part in group.chunk_by(together) {
            let (own, kept) = (footprints(part, level), self.held(part, level + 1, sizes));
            let inner = std::cell::LazyCell::new(|| self.traffic(part, level + 1, sizes));
            for (cache, total) in total.iter_mut().enumerate() {
                let once = || own.iter().map(|each| self.fill(each, cache, sizes)).sum();
                *total += match part[0].path.len() > level {
                    true => self.capacity(cache).if_less(kept, || inner[cache], once),
                    false => once(),
                };
            }
        }
        total
    }

    pub(super) fn capacity(&self, cache: usize) -> Real {
        (self.target.caches[cache] as f64 * self.target.costs.usable_cache_share).into()
    }

    /// The bytes of cache that one run of the loop at `level` takes.
    pub(super) fn held(
        &self,
        group: &[&Placed],
        level: usize,
        sizes: &BTreeMap<ArrayId, Real>,
    ) -> Real {
        let held = |each: &Footprint| {
            let bytes = each.lines() * LINE_BYTES as f64;
            sizes.get(&each.array).map_or(bytes, |&size| bytes.min(size))
        };
        footprints(group, level).iter().map(held).sum()
    }

    fn fill(&self, footprint: &Footprint, cache: usize, sizes: &BTreeMap<ArrayId, Real>) -> Real {
        let costs = &self.target.costs;
        let (streamed, scattered) =
            (costs.streamed_line_cycles[cache], costs.scattered_line_cycles[cache]);
        let unforeseen = footprint.runs.map_or(0.0.into(), |(bytes, count)| {
            Real::from(costs.prefetched_streams).if_less(
                count,
                || (costs.prefetch_ramp_bytes / bytes).min(1.0),
                || 0.0.into(),
            )
        });
        let per_line = (streamed + unforeseen * (scattered - streamed))
            * if footprint.writes { costs.written_line_factor } else { 1.0 };
        let cycles = || footprint.visits * footprint.lines() * per_line;
        match sizes.get(&footprint.array) {
            Some(&size) => (self.capacity(cache) / 2.0).if_less(size, cycles, || 0.0.into()),
            None => cycles(),
        }
    }
}
