//! How long loops are taken to be.

use super::profile::{Profile, Reference};
use super::real::Real;
use crate::int::{Atom, Cond, Poly, bounds};
use crate::isl::{Map, Set, spend};

use crate::model::{Model, Storage};
use crate::refusal::Result;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// The length assumed for a loop with a run-time bound, by the rank of the nest's arrays. It only
/// has to put the data well outside the inner caches.
const TYPICAL_LENGTHS: [f64; 5] = [100_000.0, 100_000.0, 2000.0, 200.0, 64.0];

/// A loop that slides a window over another, as in a convolution, is short.
const WINDOW_LENGTH: f64 = 7.0;

/// A loop that no subscript follows counts time steps or repetitions.
const REPETITIONS: f64 = 64.0;

/// A longer constant bound is that of the counter's type.
const LONGEST_CONSTANT: i128 = 1 << 30;

/// Per statement and loop, the number of iterations, and whether that is known at compile time.
pub type Extents = Vec<Vec<(Real, bool)>>;

/// The length of a loop whose data stays in the inner caches, by the rank of the nest's arrays.
const CACHED_LENGTHS: [f64; 5] = [1000.0, 1000.0, 64.0, 32.0, 16.0];
/// The most lengths that the guard tells apart.
const MOST_VARIABLES: usize = 6;
/// Lengths that differ by no more than this are one variable.
const NEAR: i128 = 8;
/// A loop that is never longer than this is taken at that length.
const SHORT: i128 = 16;
/// The most products that measure the work of a call.
const MOST_PRODUCTS: usize = 3;

/// The sizes that a plan is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scenario {
    Large,
    Cached,
    /// This variable is 1.
    Short(usize),
}

#[derive(Clone, Copy)]
struct Length {
    guess: f64,
    is_constant: bool,
    /// The variable that it follows, and what it lacks of that.
    variable: Option<(usize, i128)>,
    /// The loop is half as long on average.
    is_triangular: bool,
}

/// The lengths of a model's loops.
pub struct Sizes {
    /// The lengths that are known only at run time; those of the busiest statements come first.
    pub variables: Vec<Poly>,
    loops: Vec<Vec<Length>>,
    cached: f64,
}

/// The number of values that the last dimension takes at most, for fixed outer ones and parameters.
pub fn width(set: &Set, dim: usize) -> Result<Option<i128>> {
    let line = set.outer(dim + 1)?.remove_divs();
    let spans =
        Map::from_domain_and_range(&line, &line).agreeing(dim).deltas().project_out_all_params();
    Ok(spans.dim_max_val(dim).integer()?.map(|span| span + 1))
}

/// The width as a function of the parameters, and whether the loop is triangular.
fn shape(set: &Set, dim: usize) -> Result<(Option<Poly>, bool)> {
    let line = set.outer(dim + 1)?.remove_divs();
    let spans = Map::from_domain_and_range(&line, &line).agreeing(dim).deltas();
    let (Ok(span), Ok(whole)) = (bounds(&spans, dim), bounds(&line, dim)) else {
        return spend(1).map(|()| (None, false));
    };
    let slants = |poly: &&Poly| {
        poly.has(&Atom::Iter(dim)) && (0..dim).any(|outer| poly.has(&Atom::Iter(outer)))
    };
    let is_wide = (whole.length() - &span.high).as_constant().is_some_and(|gap| gap <= NEAR);
    Ok((Some(span.high + 1), is_wide && Cond::from_isl(&line)?.polys().iter().any(slants)))
}

fn is_own(model: &Model, reference: &Reference) -> bool {
    matches!(model.arrays[reference.array].storage, Storage::Memory(_))
}

/// The length of a loop with a run-time bound in a large input, from what the loop does.
fn guess(model: &Model, profiles: &[Profile], (index, dim): (usize, usize), typical: f64) -> f64 {
    let statement = &model.statements[index];
    let sharing =
        (0..profiles.len()).filter(|&other| model.statements[other].common_depth(statement) > dim);
    let following: Vec<_> = sharing
        .flat_map(|other| profiles[other].references.values().filter(|own| is_own(model, own)))
        .flat_map(|reference| {
            let subscripts = reference.subscripts.iter().filter(|(factors, _)| factors[dim] != 0);
            subscripts.map(|(factors, _)| {
                (reference.writes, factors[..dim].iter().any(|&each| each != 0))
            })
        })
        .collect();
    match following.iter().any(|(writes, _)| *writes) {
        _ if following.is_empty() && statement.depth() > 1 => REPETITIONS,
        false if following.iter().any(|(_, slides)| *slides) => WINDOW_LENGTH,
        _ => typical,
    }
}

impl Sizes {
    pub fn new(model: &Model) -> Result<Self> {
        let profiles: Vec<_> = (0..model.statements.len())
            .map(|statement| Profile::new(model, statement, &[]))
            .collect();
        let rank = |reference: &Reference| {
            reference
                .subscripts
                .iter()
                .filter(|(factors, _)| factors.iter().any(|&each| each != 0))
                .count()
        };
        let references = profiles.iter().flat_map(|profile| profile.references.values());
        let highest = references
            .filter(|own| is_own(model, own))
            .map(rank)
            .max()
            .unwrap_or(0)
            .min(TYPICAL_LENGTHS.len() - 1);
        let (mut shapes, mut loops, mut open) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (index, statement) in model.statements.iter().enumerate() {
            let mut own = Vec::new();
            for dim in 0..statement.depth() {
                if let Entry::Vacant(unknown) = shapes.entry((statement.class, dim)) {
                    unknown
                        .insert((width(&statement.domain, dim)?, shape(&statement.domain, dim)?));
                }
                let (known, (length, is_triangular)) = shapes[&(statement.class, dim)].clone();
                let known = known.filter(|&known| known < LONGEST_CONSTANT);
                let varies = |length: &Poly| {
                    length.as_constant().is_none() && known.is_none_or(|known| known > SHORT)
                };
                open.extend(length.filter(varies).map(|length| (index, dim, length)));
                let guessed = || guess(model, &profiles, (index, dim), TYPICAL_LENGTHS[highest]);
                own.push(Length {
                    guess: known.map_or_else(guessed, |known| known.max(1) as f64),
                    is_constant: known.is_some(),
                    variable: None,
                    is_triangular,
                });
            }
            loops.push(own);
        }
        let mut sizes = Self { variables: Vec::new(), loops, cached: CACHED_LENGTHS[highest] };
        sizes.name_variables(open);
        Ok(sizes)
    }

    fn guessed_instances(&self, statement: usize) -> f64 {
        self.loops[statement].iter().map(|length| length.guess).product()
    }

    /// A variable is the longest of the lengths near it, so it is positive where any of them is.
    fn name_variables(&mut self, mut open: Vec<(usize, usize, Poly)>) {
        open.sort_by(|a, b| self.guessed_instances(b.0).total_cmp(&self.guessed_instances(a.0)));
        let lack = |variable: &Poly, length: &Poly| {
            (variable.clone() - length).as_constant().filter(|gap| (0..=NEAR).contains(gap))
        };
        for (statement, dim, length) in &open {
            let known = self.variables.iter().position(|own| lack(own, length).is_some());
            let index = known.unwrap_or(self.variables.len());
            if index == self.variables.len() && index < MOST_VARIABLES {
                let near = open.iter().filter_map(|(.., other)| lack(other, length)).max();
                self.variables.push(length.clone() + near.unwrap_or(0));
            }
            self.loops[*statement][*dim].variable =
                self.variables.get(index).and_then(|own| Some((index, lack(own, length)?)));
        }
    }

    fn length_in(&self, scenario: Scenario, length: &Length) -> f64 {
        match (scenario, length.variable) {
            (Scenario::Short(short), Some((own, _))) if own == short => 1.0,
            (Scenario::Cached, Some(_)) => length.guess.min(self.cached),
            (Scenario::Short(_), Some(_)) => length.guess.min(8.0 * self.cached),
            _ => length.guess,
        }
    }

    fn each(&self, extent: impl Fn(&Length) -> Real) -> Extents {
        let of_loop = |length: &Length| (extent(length), length.is_constant);
        self.loops.iter().map(|own| own.iter().map(of_loop).collect()).collect()
    }

    pub fn extents(&self, scenario: Scenario) -> Extents {
        self.each(|length| self.length_in(scenario, length).into())
    }

    /// The variable with this index, as an input of a formula.
    pub fn input(index: usize, typical: f64) -> Real {
        Real::input(index, typical, [1.0, (1_u64 << 32) as f64])
    }

    /// The average lengths in a formula. What has no formula is decided as in `scenario`.
    pub fn real_extents(&self, scenario: Scenario) -> Extents {
        self.each(|length| {
            let typical = self.length_in(scenario, length);
            let whole = length.variable.map_or(typical.into(), |(index, lack)| {
                Self::input(index, typical + lack as f64) - lack as f64
            });
            (whole * if length.is_triangular { 0.5 } else { 1.0 }).max(1.0)
        })
    }

    /// The variables among the statement's outer `depth` lengths, and the product of the others.
    pub fn product(&self, statement: usize, depth: usize) -> (Vec<usize>, i128) {
        let lengths = &self.loops[statement][..depth];
        let factor: f64 =
            lengths.iter().filter(|own| own.variable.is_none()).map(|own| own.guess).product();
        let variables = lengths.iter().filter_map(|own| Some(own.variable?.0));
        (variables.collect(), factor.min(crate::limits::PARAMETER_MAGNITUDE as f64) as i128)
    }

    /// A rough count of the instances: a sum of products of variables, each with a factor.
    pub fn work(&self) -> Vec<(Vec<usize>, i128)> {
        let mut statements = Vec::from_iter(0..self.loops.len());
        statements
            .sort_by(|&a, &b| self.guessed_instances(b).total_cmp(&self.guessed_instances(a)));
        let mut products = Vec::<(Vec<usize>, i128)>::new();
        for statement in statements {
            let (variables, factor) = self.product(statement, self.loops[statement].len());
            let covers = |(others, theirs): &(Vec<usize>, i128)| {
                *theirs >= factor && variables.iter().all(|own| others.contains(own))
            };
            if products.len() < MOST_PRODUCTS && !products.iter().any(covers) {
                products.push((variables, factor));
            }
        }
        products
    }

    /// The value of a variable in `scenario`.
    pub fn variable_in(&self, scenario: Scenario, index: usize) -> f64 {
        let following = self
            .loops
            .iter()
            .flatten()
            .filter(|own| own.variable.is_some_and(|(own, _)| own == index));
        following.map(|length| self.length_in(scenario, length)).fold(1.0, f64::max)
    }

    /// The variables of the statement's loops, from the outside in.
    pub fn variables_of(&self, statement: usize) -> impl Iterator<Item = usize> {
        self.loops[statement].iter().filter_map(|length| Some(length.variable?.0))
    }
}

/// Fewer instances of the busiest statement do not repay the guard and the longer loop set-up.
const LEAST_INSTANCES: i128 = 4096;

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
