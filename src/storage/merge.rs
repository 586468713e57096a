//! Neighbouring statements that gain nothing from being scheduled apart become one.

use crate::int::Atom;
use crate::isl::spend;
use crate::model::{Model, Statement, Storage, reduction};
use crate::refusal::Result;
use std::collections::BTreeSet;

/// Past this many statements, all neighbours with one domain are merged, to bound compile time.
const MANY_STATEMENTS: usize = 10;

/// A captured value is local if everything from its definition to its last use has one domain.
pub fn mark_locals(model: &mut Model) -> Result<()> {
    for array in
        model.array_ids().filter(|&array| model.arrays[array].single_definition).collect::<Vec<_>>()
    {
        spend(1)?;
        let uses = model.uses(array);
        let (Some((first, _)), Some((last, _))) = (uses.first(), uses.last()) else { continue };
        let together = model.statements[*first..=*last]
            .iter()
            .all(|each| each.class == model.statements[*first].class);
        if together
            && uses[0].1.writes()
            && model.results.iter().all(|(_, cell)| model.nodes[*cell].array != array)
        {
            model.arrays[array].storage = Storage::Local;
        }
    }
    Ok(())
}

/// Which iterators each write leaves out and which it runs along: what decides the best loop order.
fn preferences(model: &Model, statement: &Statement) -> BTreeSet<(Vec<bool>, Vec<bool>)> {
    let cells = statement.effects.iter().map(|effect| &model.nodes[effect.cell]);
    let preference = |cell: &crate::model::Cell| {
        let along = |subscripts: &[crate::int::Poly]| {
            (0..statement.depth())
                .map(|depth| subscripts.iter().any(|each| each.has(&Atom::Iter(depth))))
                .collect()
        };
        let fixed_layout = matches!(model.arrays[cell.array].storage, Storage::Memory(_));
        (
            along(&cell.subscripts),
            along(if fixed_layout {
                &cell.subscripts[cell.subscripts.len().saturating_sub(1)..]
            } else {
                &[]
            }),
        )
    };
    cells
        .filter(|cell| !matches!(model.arrays[cell.array].storage, Storage::Local))
        .map(preference)
        .collect()
}

pub fn merge(model: &mut Model) {
    let locals = |statement: &Statement| {
        let accesses = statement.effects.iter().flat_map(|effect| model.accesses_of(effect));
        accesses
            .map(|access| access.array)
            .filter(|&array| matches!(model.arrays[array].storage, Storage::Local))
            .collect::<BTreeSet<_>>()
    };
    let locals: Vec<_> = model.statements.iter().map(locals).collect();
    let many = model.statements.len() > MANY_STATEMENTS;
    let mut merged: Vec<Statement> = Vec::new();
    for (index, statement) in model.statements.iter().enumerate() {
        let tied = locals[..index]
            .iter()
            .flatten()
            .any(|local| locals[index..].iter().any(|later| later.contains(local)));
        let alike = |previous: &Statement| {
            let (ours, theirs) = (preferences(model, previous), preferences(model, statement));
            let free = |last: &[bool]| !last.contains(&true);
            let agree = ours.iter().all(|a| {
                theirs.iter().all(|b| a.0 == b.0 && (a.1 == b.1 || free(&a.1) || free(&b.1)))
            });
            agree && reduction(model, index).is_none() && reduction(model, index - 1).is_none()
        };
        match merged.last_mut() {
            Some(previous)
                if previous.class == statement.class && (tied || many || alike(previous)) =>
            {
                previous.effects.extend(statement.effects.iter().cloned());
            }
            _ => merged.push(statement.clone()),
        }
    }
    model.statements = merged;
}
