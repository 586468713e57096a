//! A plan in lanes, in the user's names.

use super::Summary;
use super::page::{Details, guard};
use super::summary::{conditions, distinct, listed};
use crate::int::Atom;
use crate::lanes::{Parameter, Plan, Role};
use crate::lower::{Code, LoopKind, Step};
use crate::model::Reason;
use serde_json::json;

fn counter(plan: &Plan, of: crate::ir::LoopId) -> String {
    let forms = &plan.body.forms;
    let depth = forms.flow.function.around(Some(of)).count();
    forms.host.counter_name(of).unwrap_or_else(|| format!("loop{depth}"))
}

fn arrays(plan: &Plan, has: impl Fn(Role) -> bool) -> Vec<String> {
    let groups = plan.body.groups.iter().enumerate().filter(|(_, own)| has(own.role));
    distinct(groups.map(|(own, _)| format!("'{}'", plan.body.name(own))))
}

/// Each starts with a verb.
fn changes(plan: &Plan) -> Vec<String> {
    let (body, flow, split) = (&plan.body, &plan.body.forms.flow, &plan.split);
    let (root, lanes) = (counter(plan, flow.root), plan.estimate.stretches[0].lanes);
    let mut changes = vec![match &body.wave {
        Some(wave) => format!(
            "ran {root} in {lanes} lanes along a wavefront over {}",
            counter(plan, wave.inner)
        ),
        None => format!("ran {root} in {lanes} lanes"),
    }];
    let mut add = |verb: &str, names: Vec<String>, rest: &str| {
        changes.extend((!names.is_empty()).then(|| format!("{verb} {}{rest}", listed(&names))))
    };
    let loops = split.lanes.loops.intersection(&body.variance.spread.loops);
    add("masked", distinct(loops.map(|&own| counter(plan, own))), "");
    add("widened", arrays(plan, |role| matches!(role, Role::Scratch { .. })), "");
    let packed = plan.estimate.packs.keys().map(|&own| body.accesses_of(own).start);
    let packed = packed.chain(plan.estimate.bundles.keys().copied()).map(|own| body.group_of[own]);
    add("transposed", distinct(packed.map(|own| format!("'{}'", body.name(own)))), "");
    let carried = flow.phis(flow.header(flow.root)).filter(|own| split.serial_values.contains(own));
    let carried = carried.map(|own| {
        body.forms.host.name(own).map_or("a running value".into(), |own| format!("'{own}'"))
    });
    add("kept", distinct(carried.chain(arrays(plan, |role| role == Role::Serial))), " in order");
    changes
}

pub fn summary(plan: &Plan, code: &Code) -> Summary {
    let (reasons, mut changes) = (code.reasons(), changes(plan));
    code.walk(&mut |step| {
        if matches!(step, Step::For { kind: LoopKind::Threads { .. }, .. }) {
            changes.insert(1, format!("threaded {}", counter(plan, plan.body.forms.flow.root)));
        }
    });
    Summary {
        changes,
        conditions: conditions(&reasons),
        checks: reasons.iter().map(Reason::to_string).collect(),
        heap_bytes: None,
        versions: vec![code.versions[0].purpose.clone()],
        unchecked: None,
        gain: plan.estimate.gain,
    }
}

fn parameter_name(plan: &Plan, atom: &Atom) -> String {
    let forms = &plan.body.forms;
    let name = |value| forms.host.name(value).unwrap_or_else(|| format!("v{}", usize::from(value)));
    match *atom {
        Atom::Param(index) if index < forms.parameter_count() => match forms.parameter(index) {
            Parameter::Fixed(value) => name(value),
            Parameter::Iteration(of) => counter(plan, of),
            Parameter::Extreme { leaf, is_greatest, .. } => {
                format!("{}({})", if is_greatest { "greatest" } else { "least" }, name(leaf))
            }
            Parameter::Derived(_) | Parameter::Divisor(_) => format!("t{index}"),
        },
        Atom::Var(input) if let Some(length) = plan.estimate.lengths.get(input as usize) => {
            format!("({})", length.text(&|atom| parameter_name(plan, atom)))
        }
        _ => "found".into(),
    }
}

pub fn details(plan: &Plan, code: &Code) -> Details {
    let (body, root) = (&plan.body, counter(plan, plan.body.forms.flow.root));
    let length = body.length.text(&|atom| parameter_name(plan, atom));
    let mut loops = Vec::new();
    for stretch in &plan.estimate.stretches {
        let which = match (stretch.lanes, stretch.is_partial) {
            (1, _) => "the rest, one at a time".into(),
            (lanes, true) => format!("up to {lanes} at a time"),
            (lanes, false) => format!("{lanes} at a time"),
        };
        loops.push(format!("for ({root} < {length}) // {which}"));
        let parts = match &body.wave {
            _ if stretch.lanes == 1 => vec!["the whole body".into()],
            Some(wave) => vec![
                "each row up to the front".into(),
                format!("all rows in lanes // each {} behind the one before", wave.skew),
                "each row from the front to its end".into(),
            ],
            None => vec![format!("{} instructions in lanes", plan.split.lanes.values.len())],
        };
        let serial = Some(plan.split.serial.values.len())
            .filter(|&own| own > 0 && stretch.lanes > 1)
            .map(|count| {
                let skipped = if plan.split.guessed.is_empty() {
                    ""
                } else {
                    " // skipped where they change nothing"
                };
                format!("{count} instructions for one lane after the other{skipped}")
            });
        loops.extend(parts.into_iter().chain(serial).map(|line: String| format!("  {line}")));
    }
    let array = |(index, group): (usize, &crate::lanes::Group)| {
        let role = match group.role {
            Role::Read => "read",
            Role::Own => "written",
            Role::Scratch { .. } => "extra: a copy for each lane",
            Role::Wave => "passed from row to row",
            Role::Serial => "written in order",
        };
        json!({ "name": body.name(index), "shape": "", "bytes": body.accesses[group.members[0]].bytes() as u64, "role": role })
    };
    let mut arrays: Vec<_> = body.groups.iter().enumerate().map(array).collect();
    arrays.dedup();
    let allocates = code.reasons().contains(&Reason::Memory);
    Details(json!({
        "plan": {
            "loops": loops,
            "guard": guard(code, &|atom| parameter_name(plan, atom)),
            "heap": allocates.then_some("up to max-bytes"),
            "stack": super::page::stack_bytes(code),
        },
        "arrays": arrays,
    }))
}
