//! Why no plan gains: the search is run again without dependences, and then with each alone.

use super::{LEAST_GAIN, Planner};
use crate::cost::Scenario;
use crate::deps::Dependence;
use crate::ir::ValueId;
use crate::model::{ArrayId, Model};
use crate::options::Options;
use crate::refusal::Result;
use crate::target::Target;

/// The most dependences that are tried alone.
const MOST_TRIED: usize = 8;

pub struct Obstacle {
    pub array: String,
    /// An instruction of the statement at each end.
    pub ends: [ValueId; 2],
}

/// What the user calls the array.
fn name(model: &Model, array: ArrayId) -> String {
    match &model.arrays[array].storage {
        crate::model::Storage::Buffer(buffer) => buffer.original.clone(),
        _ => model.arrays[array].name.clone(),
    }
}

impl Planner<'_> {
    /// The dependence that costs the most by itself. `None` if the nest would not gain without any.
    pub fn obstacle(
        program: &Model,
        all: &[Dependence],
        target: &Target,
        options: &Options,
    ) -> Result<Option<Obstacle>> {
        let mut planner = Planner::new(program, all, target, options, true)?;
        let mut gain_with = |kept: &[Dependence]| -> Result<f64> {
            planner.graph = super::Graph::new(&planner.inner, kept)?;
            let tree = planner.search(Scenario::Large)?;
            Ok(planner.gain(&tree, Scenario::Large, &[]))
        };
        if all.is_empty() || gain_with(&[])? < LEAST_GAIN {
            return Ok(None);
        }
        // One that leads back in the text closes a cycle, and deep ones bind the most instances.
        let mut likely: Vec<_> = all.iter().collect();
        let depth = |own: &Dependence| {
            program.statements[own.from].depth() + program.statements[own.to].depth()
        };
        likely.sort_by_key(|own| (own.commutes, own.from < own.to, std::cmp::Reverse(depth(own))));
        let mut worst = (f64::INFINITY, likely[0]);
        for own in likely.into_iter().take(MOST_TRIED) {
            let gain = gain_with(std::slice::from_ref(own))?;
            worst = if gain < worst.0 { (gain, own) } else { worst };
            if gain < LEAST_GAIN {
                break;
            }
        }
        let Dependence { from, to, array, .. } = *worst.1;
        let origin = |statement: usize| {
            let effects = &program.statements[statement].effects;
            let touches = |own: &&_| program.accesses_of(own).iter().any(|own| own.array == array);
            effects.iter().find(touches).unwrap_or(&effects[0]).origin
        };
        Ok(Some(Obstacle { array: name(program, array), ends: [from, to].map(origin) }))
    }
}
