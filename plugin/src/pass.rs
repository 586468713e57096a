//! One run of the pass on one function.

use crate::dispatch::{self, Processor};
use crate::lift::Lifted;
use crate::llvm::{Block, Mode, Opcode, Unit, Value};
use crate::{callees, emit, machine, output, recover, selection, settings};
use orthant_core::driver::{Driver, Outcome};
use orthant_core::ir::{Function, LoopStatus};
use orthant_core::options::Options;
use orthant_core::refusal::{Kind, contain};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Returns the functions that were changed or created.
pub fn run(unit: &Unit, mode: Mode, parameters: &str) -> Vec<Value> {
    if mode == Mode::Mark {
        selection::copy_annotations_to_loops(unit);
        return Vec::new();
    } else if mode == Mode::Finish {
        let folder = settings::options(parameters).ok().and_then(|own| own.report);
        folder.into_iter().for_each(|own| output::finish_report(unit, &own));
        return Vec::new();
    }
    let (function, depth, prints) = (unit.function, unit.loop_depth(), mode == Mode::Print);
    let for_size = matches!(mode, Mode::Pipeline | Mode::Postpone)
        && (function.has_attribute("optsize") || function.has_attribute("minsize"));
    if depth == 0 || for_size {
        return Vec::new();
    }
    let options = settings::options(parameters).expect("the pass does not run with bad options");

    if !selection::selects_function(unit, &options) {
        return Vec::new();
    } else if mode == Mode::Postpone {
        unit.postpone_loops();
        return Vec::new();
    }
    let recovered = || {
        let backup = (!prints).then(|| recover::hidden_loops(unit, &options))??;
        let changed = optimize(unit, mode, &options, true)?;
        if !changed.is_empty() {
            backup.discard();
        }
        Some(changed)
    };
    let as_written = || {
        let backup = (!prints).then(|| callees::inline(unit, &options)).flatten();
        let has_candidates =
            depth > 1 || options.force || prints || backup.is_some() || is_dear(function);
        let changed = has_candidates.then(|| optimize(unit, mode, &options, false))??;
        backup.filter(|_| !changed.is_empty()).into_iter().for_each(recover::Backup::discard);
        Some(changed)
    };
    // A panic in a region or in emission becomes a remark; this is for those outside both.
    catch_unwind(AssertUnwindSafe(|| recovered().or_else(as_written)))
        .ok()
        .flatten()
        .unwrap_or_default()
}

/// Whether a loop that stands alone may be dear enough for lanes: it divides, or has a long body.
fn is_dear(function: Value) -> bool {
    const MANY_PRODUCTS: usize = 24;
    let is_root = |own: Value| own.callee().is_some_and(|callee| callee.name().contains("sqrt"));
    let divides = |own: Value| match own.opcode() {
        Some(Opcode::LLVMCall) => is_root(own),
        other => other == Some(Opcode::LLVMFDiv),
    };
    let is_long = |own: Block| {
        own.instructions().filter(|own| own.opcode() == Some(Opcode::LLVMFMul)).count()
            >= MANY_PRODUCTS
    };
    function.blocks().into_iter().any(|own| is_long(own) || own.instructions().any(divides))
}

/// Whether the outcome gives a recovered loop new code, or is a fault to report.
fn repays_recovery(function: &Function, outcome: &Outcome) -> bool {
    match &outcome.result {
        Ok(plan) => function.loops.iter().any(|own| {
            own.status == LoopStatus::Recovered && plan.region.blocks.contains(&own.header)
        }),
        Err(refusal) => refusal.kind() == Kind::Internal,
    }
}

/// Gives up without a remark if the function `has_recovered` loops in vain.
fn optimize(unit: &Unit, mode: Mode, options: &Options, has_recovered: bool) -> Option<Vec<Value>> {
    let (mut lifted, prints) = (Lifted::new(unit), mode == Mode::Print);
    let excluded = lifted.exclude_unselected_loops(options);
    let explains = prints || options.report.is_some() || unit.function.wants_missed_remarks();
    let plan = |processor: &Processor| {
        let (target, obstacle) = (&processor.target, machine::obstacle(unit, options));
        let explains = explains && processor.is_widest;
        Driver {
            function: &lifted.function,
            host: &lifted,
            target,
            options,
            obstacle,
            prints,
            explains,
        }
        .optimize()
    };
    // By name, the pass may be run inside a walk of the call graph, which no new callee survives.
    let outlines = mode == Mode::Pipeline;
    let processors = dispatch::processors(unit, options, outlines);
    let (mut outcomes, variants) =
        dispatch::merged(&lifted, &processors, processors.iter().map(plan).collect());
    if has_recovered && !outcomes.iter().any(|outcome| repays_recovery(&lifted.function, outcome)) {
        return None;
    }
    // The user has asked for these to stay as they are, and needs no remark that they do.
    outcomes.retain(|outcome| !excluded.contains(&outcome.nests[0]));

    let plans = variants.of(&outcomes);
    let draft = (!plans.is_empty() && !prints).then(|| {
        unit.trace(Some("Orthant emit"));
        let draft = contain(|| emit::draft(&lifted, &plans, options, outlines));
        unit.trace(None);
        draft
    });
    if let Some(Err(fault)) = &draft {
        for outcome in outcomes.iter_mut().filter(|outcome| outcome.result.is_ok()) {
            outcome.result = Err(fault.clone());
        }
    }
    output::report(&lifted, &outcomes, options, prints);
    options
        .report
        .iter()
        .filter(|_| !outlines)
        .for_each(|folder| output::finish_report(unit, folder));
    Some(draft.and_then(Result::ok).map(emit::Draft::commit).unwrap_or_default())
}
