//! One run of the pass on one function.

use crate::lift::Lifted;
use crate::llvm::{Mode, Unit, Value};
use crate::{emit, machine, output, selection, settings};
use orthant_core::driver::Driver;
use orthant_core::options::Options;
use orthant_core::refusal::contain;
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

    if (depth < 2 && !options.force && !prints) || !selection::selects_function(unit, &options) {
        return Vec::new();
    }
    // A panic in a region or in emission becomes a remark; this is for those outside both.
    catch_unwind(AssertUnwindSafe(|| optimize(unit, mode, &options))).unwrap_or_default()
}

fn optimize(unit: &Unit, mode: Mode, options: &Options) -> Vec<Value> {
    let (mut lifted, prints) = (Lifted::new(unit), mode == Mode::Print);
    let excluded = lifted.exclude_unselected_loops(options);
    let (target, obstacle) = (&machine::target(unit, options), machine::obstacle(unit, options));
    let mut outcomes =
        Driver { function: &lifted.function, host: &lifted, target, options, obstacle, prints }
            .optimize();
    // The user has asked for these to stay as they are, and needs no remark that they do.
    outcomes.retain(|outcome| !excluded.contains(&outcome.nests[0]));

    let plans: Vec<_> =
        outcomes.iter().filter_map(|outcome| outcome.result.as_ref().ok()).collect();
    let draft = (!plans.is_empty() && !prints).then(|| {
        unit.trace(Some("Orthant emit"));
        // By name, the pass may be run inside a walk of the call graph, which no new callee survives.
        let draft =
            contain(|| emit::draft(&lifted, &plans, target, options, mode == Mode::Pipeline));
        unit.trace(None);
        draft
    });
    if let Some(Err(fault)) = &draft {
        for outcome in outcomes.iter_mut().filter(|outcome| outcome.result.is_ok()) {
            outcome.result = Err(fault.clone());
        }
    }
    output::report(&lifted, &outcomes, options, prints);
    draft.and_then(Result::ok).map(emit::Draft::commit).unwrap_or_default()
}
