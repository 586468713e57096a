//! The JSON export. `docs/export.md` describes the format; a change to it needs a new version.

use super::text::Notation;
use crate::int::{Poly, function};
use crate::isl::{Dim, Id, UnionMap};
use crate::model::{ArrayId, Model, Reason};
use crate::refusal::Result;
use serde_json::{Value, json};

const VERSION: u32 = 1;

/// The model with the schedule that gives statement `k` the time `times[k]`.
pub fn json(model: &Model, times: &[Vec<Poly>]) -> Result<String> {
    let notation = Notation::new(model);
    let array = |array: ArrayId| {
        json!({
            "name": notation.arrays[array.index()],
            "sizes": model.sizes(array),
            "element_bytes": model.arrays[array].element_bytes as u64,
            "expanded": notation.is_expanded(array),
        })
    };
    let statement = |index: usize| -> Result<Value> {
        let access =
            |(kind, array, relation)| json!({ "kind": kind, "array": array, "relation": relation });
        let accesses: Vec<_> = notation.accesses(index)?.into_iter().map(access).collect();
        Ok(
            json!({ "name": format!("S{index}"), "domain": notation.domain(index)?, "accesses": accesses }),
        )
    };
    let schedule = times.iter().enumerate().fold(UnionMap::nothing(), |all, (index, time)| {
        all.add_map(
            &function(model.statements[index].depth(), time)
                .set_tuple_id(Dim::In, &Id::new(&format!("S{index}"))),
        )
    });
    let mut assumptions = model.context.clone();
    let mut checks = Vec::new();
    let needs = model.params.iter().flat_map(|param| &param.needs);
    for requirement in needs.chain(&model.requirements) {
        let condition = &requirement.condition;
        if matches!(requirement.reason, Reason::LoopsEnd | Reason::UsualPath | Reason::NonNegative)
            && condition.is_affine()
        {
            assumptions = assumptions.intersect(&condition.to_isl(0).params()).coalesce();
        }
        checks.push(json!({ "condition": condition.text(&|atom| model.name(atom)), "reason": requirement.reason.to_string() }));
    }
    if !model.row_lengths.is_empty() {
        checks
            .push(json!({ "condition": "rows_alike()", "reason": Reason::RowsAlike.to_string() }));
    }
    if !model.spans.is_empty() {
        checks
            .push(json!({ "condition": "rows_apart()", "reason": Reason::RowsApart.to_string() }));
    }
    let document = json!({
        "version": VERSION,
        "function": model.function,
        "context": notation.set(&model.context)?,
        "assumptions": notation.set(&assumptions)?,
        "checks": checks,
        "arrays": notation.used_arrays().into_iter().map(array).collect::<Vec<_>>(),
        "statements": (0..model.statements.len()).map(statement).collect::<Result<Vec<_>>>()?,
        "schedule": notation.union(&schedule)?,
    });
    Ok(format!("{document:#}\n"))
}
