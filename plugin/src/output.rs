//! Remarks, printed models and exported files.

use crate::lift::Lifted;
use crate::llvm::print;
use orthant_core::driver::{Outcome, Plan};
use orthant_core::ir::LoopId;
use orthant_core::options::Options;
use orthant_core::refusal::{Kind, Refusal};
use std::collections::HashSet;
use std::path::Path;

type Fields = Vec<(&'static str, String)>;

fn joined(key: &'static str, items: &[String], separator: &str) -> Fields {
    items
        .iter()
        .flat_map(|item| [("", separator.to_string()), (key, item.clone())])
        .skip(1)
        .collect()
}

fn success(plan: &Plan) -> Fields {
    let mut fields = joined("Change", &plan.summary.changes, ", ");
    if !plan.summary.conditions.is_empty() {
        fields.push(("", "; runs if ".into()));
        fields.extend(joined("Condition", &plan.summary.conditions, ", "));
    }
    fields
}

/// The remark names are part of the interface.
fn remark_name(refusal: &Refusal) -> &'static str {
    match refusal.kind {
        Kind::Unsupported => "Unsupported",
        Kind::Limit | Kind::Budget => "Limit",
        Kind::NoGain => "NoGain",
        Kind::Internal => "InternalError",
    }
}

/// One remark per source nest. Of the copies that the host has made of one, the best speaks.
fn remarks(lifted: &Lifted, outcomes: &[Outcome]) {
    let function = &lifted.function;
    let header = |nest: LoopId| lifted.block(function.loops[nest].header);
    let mut nests: Vec<_> = outcomes
        .iter()
        .flat_map(|outcome| outcome.nests.iter().map(move |&nest| (nest, outcome)))
        .collect();
    nests.sort_by_key(|(nest, outcome)| {
        (
            lifted.unit.loop_position(header(*nest)),
            outcome.result.is_err(),
            std::cmp::Reverse(function.height(*nest)),
        )
    });
    let (mut spoken, refused) =
        (HashSet::new(), |own: LoopId| outcomes.iter().any(|outcome| outcome.nests.contains(&own)));
    for (nest, outcome) in nests {
        let is_inner = function.loops[nest].parent.is_some_and(refused);
        let is_repeat = lifted
            .unit
            .loop_position(header(nest))
            .is_some_and(|position| !spoken.insert(position));
        match &outcome.result {
            // A fault of ours is never passed over.
            Err(refusal) if refusal.kind != Kind::Internal && (is_inner || is_repeat) => {}
            Err(refusal) => {
                let fields = [("", "left as is: ".into()), ("Reason", refusal.message.clone())];
                lifted.unit.remark(
                    false,
                    remark_name(refusal),
                    header(nest),
                    refusal.at.map(|value| lifted.value(value)),
                    &fields,
                );
            }
            Ok(_) if is_repeat => {}
            Ok(plan) if nest == outcome.nests[0] => {
                lifted.unit.remark(true, "Optimized", header(nest), None, &success(plan))
            }
            Ok(_) => {
                let first = lifted
                    .unit
                    .loop_position(header(outcome.nests[0]))
                    .map_or("in front".into(), |[line, _]| format!("in line {line}"));
                lifted.unit.remark(
                    true,
                    "Joined",
                    header(nest),
                    None,
                    &[("", format!("optimized together with the nest {first}"))],
                );
            }
        }
    }
}

/// A file name that tells the source file, the function and the nest, and is safe on any system.
fn file_name(lifted: &Lifted, nest: usize) -> String {
    const LONGEST_PART: usize = 80;
    let (source, name) = (lifted.unit.function.source_file(), &lifted.function.name);
    let safe = |text: &str| {
        text.chars()
            .take(LONGEST_PART)
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
            .collect::<String>()
    };
    let stem = Path::new(&source).file_stem().unwrap_or_default().to_string_lossy();
    // Tells apart files of one name in different folders, and names that were cut short.
    let hash = crc32fast::hash(format!("{source}\0{name}").as_bytes());
    format!("{}.{}.{nest}.{hash:08x}.json", safe(&stem), safe(name))
}

pub fn report(lifted: &Lifted, outcomes: &[Outcome], options: &Options, prints: bool) {
    for (index, outcome) in outcomes.iter().enumerate() {
        if let (Some(folder), Some(json)) = (&options.export, &outcome.descriptions.json) {
            let path = folder.join(file_name(lifted, index));
            if let Err(error) =
                std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, json))
            {
                lifted.unit.warn(&format!("orthant: cannot write {}: {error}", path.display()));
            }
        }
        if prints {
            let verdict = match &outcome.result {
                Ok(plan) => success(plan).into_iter().map(|(_, text)| text).collect(),
                Err(refusal) => format!("left as is: {}", refusal.message),
            };
            let model = outcome.descriptions.text.as_deref().unwrap_or_default();
            print(&format!(
                "nest {index} of '{}':\n{model}  result: {verdict}\n",
                lifted.function.name
            ));
        }
    }
    if !prints {
        remarks(lifted, outcomes);
    }
}
