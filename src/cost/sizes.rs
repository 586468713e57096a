//! How long loops are taken to be.

use super::profile::{Profile, Reference};
use super::real::Real;
use crate::isl::{Map, Set};
use crate::model::{Model, Storage};
use crate::refusal::Result;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// The length assumed for a loop with a run-time bound, by the rank of the nest's arrays. It only
/// has to put the data well outside the inner caches; small inputs take the original loops.
const TYPICAL_LENGTHS: [f64; 5] = [100_000.0, 100_000.0, 2000.0, 200.0, 64.0];

/// A loop that slides a window over another, as in a convolution, is short.
const WINDOW_LENGTH: f64 = 7.0;

/// A loop that no subscript follows counts time steps or repetitions.
const REPETITIONS: f64 = 64.0;

/// A longer constant bound is that of the counter's type.
const LONGEST_CONSTANT: i128 = 1 << 30;

/// Per statement and loop, the number of iterations, and whether that is known at compile time.
pub type Extents = Vec<Vec<(Real, bool)>>;

/// The number of values that the last dimension takes at most, for fixed outer ones and parameters.
pub fn width(set: &Set, dim: usize) -> Result<Option<i128>> {
    let line = set.outer(dim + 1)?.remove_divs();
    let spans =
        Map::from_domain_and_range(&line, &line).agreeing(dim).deltas().project_out_all_params();
    Ok(spans.dim_max_val(dim).integer()?.map(|span| span + 1))
}

/// The lengths for a large input.
pub fn guess(model: &Model) -> Result<Extents> {
    let profiles: Vec<_> =
        (0..model.statements.len()).map(|statement| Profile::new(model, statement, &[])).collect();
    let rank = |reference: &Reference| {
        reference
            .subscripts
            .iter()
            .filter(|(factors, _)| factors.iter().any(|&each| each != 0))
            .count()
    };
    let own = |reference: &&Reference| {
        matches!(model.arrays[reference.array].storage, Storage::Memory(_))
    };
    let highest = profiles
        .iter()
        .flat_map(|profile| profile.references.values())
        .filter(own)
        .map(rank)
        .max()
        .unwrap_or(0);
    let typical = TYPICAL_LENGTHS[highest.min(TYPICAL_LENGTHS.len() - 1)];
    let (mut widths, mut extents) = (BTreeMap::new(), vec![Vec::new(); profiles.len()]);
    for (index, statement) in model.statements.iter().enumerate() {
        for dim in 0..statement.depth() {
            if let Entry::Vacant(unknown) = widths.entry((statement.class, dim)) {
                unknown.insert(width(&statement.domain, dim)?);
            }
            let sharing = (0..profiles.len())
                .filter(|&other| model.statements[other].common_depth(statement) > dim);
            let following: Vec<_> = sharing
                .flat_map(|other| profiles[other].references.values().filter(own))
                .flat_map(|reference| {
                    let subscripts =
                        reference.subscripts.iter().filter(|(factors, _)| factors[dim] != 0);
                    subscripts.map(|(factors, _)| {
                        (reference.writes, factors[..dim].iter().any(|&each| each != 0))
                    })
                })
                .collect();
            let guess = match following.iter().any(|(writes, _)| *writes) {
                _ if following.is_empty() && statement.depth() > 1 => REPETITIONS,
                false if following.iter().any(|(_, slides)| *slides) => WINDOW_LENGTH,
                _ => typical,
            };
            let known = widths[&(statement.class, dim)].filter(|&known| known < LONGEST_CONSTANT);
            extents[index]
                .push((known.map_or(guess, |known| known.max(1) as f64).into(), known.is_some()));
        }
    }
    Ok(extents)
}

/// Fewer instances of the busiest statement do not repay the guard and the longer loop set-up.
pub const LEAST_INSTANCES: i128 = 4096;

/// Whether constant bounds keep every statement below `LEAST_INSTANCES`.
pub fn is_too_short(model: &Model) -> Result<bool> {
    for statement in &model.statements {
        let mut instances = 1;
        for dim in 0..statement.depth() {
            instances *=
                width(&statement.domain, dim)?.unwrap_or(LEAST_INSTANCES).min(LEAST_INSTANCES);
            if instances >= LEAST_INSTANCES {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
