//! One run of the pass on one function.

use crate::lift::Lifted;
use crate::llvm::{Mode, Unit, Value};
use crate::{emit, machine, output, selection, settings};
use orthant_core::driver::Driver;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Returns the functions that were changed or created.
pub fn run(unit: &Unit, mode: Mode, parameters: &str) -> Vec<Value> {
    if mode == Mode::Mark {
        selection::copy_annotations_to_loops(unit);
        return Vec::new();
    }
    let (function, depth, prints) = (unit.function, unit.loop_depth(), mode == Mode::Print);
    let for_size = mode == Mode::Pipeline
        && (function.has_attribute("optsize") || function.has_attribute("minsize"));
    if depth == 0 || for_size {
        return Vec::new();
    }
    let options = settings::options(parameters).expect("the pass does not run with bad options");
    let Some(target) = machine::target(unit, &options) else { return Vec::new() };
    if (depth < 2 && !options.force && !prints) || !selection::selects_function(unit, &options) {
        return Vec::new();
    }
    // The driver turns a panic in a region into a remark; this is for those outside any region.
    let planned = catch_unwind(AssertUnwindSafe(|| {
        let mut lifted = Lifted::new(unit);
        let excluded = lifted.exclude_unselected_loops(&options);
        let mut outcomes = Driver {
            function: &lifted.function,
            host: &lifted,
            target: &target,
            options: &options,
            prints,
        }
        .optimize();
        // The user has asked for these to stay as they are, and needs no remark that they do.
        outcomes.retain(|outcome| !excluded.contains(&outcome.nests[0]));
        output::report(&lifted, &outcomes, &options, prints);
        (lifted, outcomes)
    }));
    let Ok((lifted, outcomes)) = planned else { return Vec::new() };
    let plans: Vec<_> = outcomes.into_iter().filter_map(|outcome| outcome.result.ok()).collect();
    if plans.is_empty() || prints {
        return Vec::new();
    }
    unit.trace(Some("Orthant emit"));
    // By name, the pass may be run inside a walk of the call graph, which no new callee survives.
    let changed = emit::apply(&lifted, &plans, &target, &options, mode == Mode::Pipeline);
    unit.trace(None);
    changed
}
