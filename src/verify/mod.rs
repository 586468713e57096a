//! The last word on a plan: it is held against the model as that was built.
//!
//! Every read has to see the write that it saw before, and every cell that lives on has to end with
//! its last value. That is shown in two steps. In its own order, the plan's program has the model's
//! dataflow. And the loop tree keeps the order of any two accesses to one piece of storage, of which
//! one writes. Nothing here comes from the search, or from the dependences that the search used.

mod borders;
mod dataflow;
mod folds;
mod lanes;
mod order;
mod packs;
mod rewriting;

pub use lanes::verify_lanes;

use crate::int::function;
use crate::isl::{Dim, Map};
use crate::model::Model;
use crate::plan::{Loop, Plan};
use crate::refusal::{Refusal, Result};

/// Remembers what it has shown of one plan's statements for others that have the same.
pub struct Verifier<'a> {
    model: &'a Model,
    known: Option<(Model, Vec<order::Conflict>)>,
}

impl<'a> Verifier<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, known: None }
    }

    pub fn verify(&mut self, plan: &Plan) -> Result<()> {
        let program = &plan.program;
        let mut placed = plan.tree.statements();
        placed.sort_unstable();
        ensure(placed.into_iter().eq(0..program.statements.len()), || {
            "loses or repeats a statement".into()
        })?;
        if !self
            .known
            .as_ref()
            .map_or(Ok(false), |(known, _)| rewriting::are_alike(known, program))?
        {
            rewriting::check(self.model, program)?;
            self.known = Some((program.clone(), order::conflicts(program)?));
        }
        let (_, conflicts) = self.known.as_ref().expect("just found");
        rewriting::check_moved_arrays(self.model, program)?;
        order::check(plan, conflicts)?;
        folds::check(plan)?;
        packs::check(plan)?;
        borders::check(plan)
    }
}

/// `fault` says what the plan does wrong.
fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Refusal::internal(format!("the plan {}", fault()))) }
}

/// From the instances of a statement to the iterations of `loops`.
fn iterations(program: &Model, statement: usize, loops: &[&Loop]) -> Map {
    let values: Vec<_> =
        loops.iter().map(|level| level.plane[&statement].floor(level.tile)).collect();
    function(program.statements[statement].depth(), &values)
}

/// The pairs of single numbers in which the first is less than the second.
fn less() -> Map {
    Map::everything(1, 1).order_lt(Dim::In, 0, Dim::Out, 0)
}

/// Of pairs of instances of two statements, those in which the first runs first in the program.
fn in_order(program: &Model, [first, second]: [usize; 2], pairs: &Map) -> Map {
    let shared = program.statements[first].common_depth(&program.statements[second]);
    let at_depth = |depth| pairs.agreeing(depth).order_lt(Dim::In, depth, Dim::Out, depth);
    let same_iteration = if first < second { pairs.agreeing(shared) } else { pairs.none() };
    (0..shared).map(at_depth).fold(same_iteration, |all, more| all.union(&more))
}
