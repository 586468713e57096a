//! One remark per source nest. `docs/inspect.md` lists their names and fields.

use crate::lift::{Lifted, is_in_library};
use crate::llvm::Place;
use orthant_core::driver::Outcome;
use orthant_core::ir::{LoopId, ValueId};
use orthant_core::refusal::{Cause, Kind};
use orthant_core::report::Summary;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// Pieces of text; those with a key are also fields of the optimization record.
type Fields = Vec<(&'static str, String)>;
type Position = (PathBuf, u32, u32);

pub struct Remark<'a> {
    pub outcome: &'a Outcome,
    pub nest: LoopId,
    pub name: &'static str,
    pub place: Option<Place>,
    shown: Fields,
    /// Only for the record.
    details: Fields,
}

fn position(place: Place) -> Position {
    (place.path(), place.line(), place.column())
}

/// The items, with `lead` in front of the first and `separator` in front of the others.
fn joined(lead: &str, key: &'static str, items: &[String], separator: &str) -> Fields {
    let fronts = std::iter::once(lead).chain(std::iter::repeat(separator));
    let pieces =
        fronts.zip(items).flat_map(|(front, item)| [("", front.into()), (key, item.clone())]);
    pieces.filter(|(_, text)| !text.is_empty()).collect()
}

fn success(summary: &Summary) -> (Fields, Fields) {
    let shown = [
        joined("", "Change", &summary.changes, ", "),
        joined("; runs if ", "Condition", &summary.conditions, " and "),
        joined("; not self-checked: ", "Unchecked", summary.unchecked.as_slice(), ""),
    ];
    let mut details: Fields = summary.checks.iter().map(|check| ("Check", check.clone())).collect();
    details.extend(summary.heap_bytes.iter().map(|bytes| ("HeapBytes", bytes.clone())));
    details.push(("EstimatedSpeedup", format!("{:.1}", summary.gain)));
    details.extend(summary.versions.iter().map(|purpose| ("Version", purpose.clone())));
    (shown.concat(), details)
}

impl<'a> Remark<'a> {
    /// The remark on the outcome's first nest.
    pub fn new(lifted: &Lifted, outcome: &'a Outcome) -> Self {
        let (name, (shown, details)) = match &outcome.result {
            Ok(plan) => ("Optimized", success(&plan.summary)),
            Err(refusal) => {
                let name = match refusal.kind() {
                    Kind::Unsupported => "Unsupported",
                    Kind::Limit | Kind::Budget => "Limit",
                    Kind::NoGain => "NoGain",
                    Kind::Internal => "InternalError",
                };
                let shown = vec![
                    ("", "left as is: ".into()),
                    ("Reason", super::advice::words(lifted, refusal)),
                ];
                (name, (shown, Vec::new()))
            }
        };
        let (nest, culprit) = (
            outcome.nests[0],
            outcome.result.as_ref().err().and_then(|refusal| refusal.at).map(ValueId::new),
        );
        let place = culprit.and_then(|value| lifted.value_place(value)).or(lifted.loop_place(nest));
        Self { outcome, nest, name, place, shown, details }
    }

    /// The remark on a later nest of the same outcome.
    fn for_sibling(self, lifted: &Lifted, nest: LoopId) -> Self {
        let own = Self { nest, place: lifted.loop_place(nest), ..self };
        if own.outcome.result.is_err() {
            return own;
        }
        let mut shown = vec![("", "optimized together with the nest in ".into())];
        match self.place {
            Some(first) => shown.extend([("", "line ".into()), ("Line", first.line().to_string())]),
            None => shown.push(("", "front".into())),
        }
        Self { name: "Joined", shown, details: Vec::new(), ..own }
    }

    pub fn message(&self) -> String {
        self.shown.iter().map(|(_, text)| text.as_str()).collect()
    }

    /// Says nothing if a copy of the nest in another function of the module had the same remark.
    pub fn emit(&self, lifted: &Lifted) {
        static SAID: Mutex<BTreeSet<(String, Position, String)>> = Mutex::new(BTreeSet::new());
        let is_new = lifted.loop_place(self.nest).is_none_or(|start| {
            let key = (lifted.unit.function.source_file(), position(start), self.message());
            SAID.lock().unwrap_or_else(PoisonError::into_inner).insert(key)
        });
        if is_new {
            // The block's count is the remark's hotness.
            let header = lifted.heat(self.nest).map_or(lifted.header(self.nest), |(_, own)| own);
            let passed = self.outcome.result.is_ok();
            lifted.unit.remark(passed, self.name, header, self.place, [&self.shown, &self.details]);
        }
    }
}

/// At link time, whether the cause may be the work of the compile, which has had its own remark.
fn is_said_before(cause: &Cause) -> bool {
    match cause {
        Cause::Call(name, _) => name.contains(".orthant") || name.starts_with("llvm."),
        _ => matches!(cause, Cause::Pragma | Cause::Finished) || cause.kind() == Kind::NoGain,
    }
}

/// In source order. Of the copies that the host has made of a nest, the best speaks.
pub fn of<'a>(lifted: &Lifted, outcomes: &'a [Outcome]) -> Vec<Remark<'a>> {
    let function = &lifted.function;
    let mut nests: Vec<_> = outcomes
        .iter()
        .flat_map(|outcome| outcome.nests.iter().map(move |&nest| (nest, outcome)))
        .collect();
    nests.sort_by_cached_key(|(nest, outcome)| {
        let start = lifted.loop_place(*nest).map(position);
        (start, outcome.result.is_err(), Reverse(function.height(*nest)))
    });
    let is_refused = |own: LoopId| outcomes.iter().any(|outcome| outcome.nests.contains(&own));
    let (mut spoken, is_linked) =
        (HashSet::new(), lifted.unit.function.source_file() == "ld-temp.o");
    nests.retain(|(nest, outcome)| {
        let start = lifted.loop_place(*nest);
        let is_first = start.is_none_or(|start| spoken.insert(position(start)));
        match &outcome.result {
            // A fault of ours is never passed over.
            Err(refusal) if refusal.kind() == Kind::Internal => true,
            Err(refusal) if is_linked && is_said_before(&refusal.cause) => false,
            // The user can do nothing about a library's loops, and has heard about the outer one.
            Err(_) if start.is_some_and(is_in_library) => false,
            Err(_) if function.loops[*nest].parent.is_some_and(is_refused) => false,
            _ => is_first,
        }
    });
    let remark = |(nest, outcome): (LoopId, &'a Outcome)| match Remark::new(lifted, outcome) {
        first if first.nest == nest => first,
        first => first.for_sibling(lifted, nest),
    };
    nests.into_iter().map(remark).collect()
}
