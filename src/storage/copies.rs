//! What both kinds of expansion share: new buffers, redirected accesses and copies back.

use super::Use;
use crate::deps::conflicts;
use crate::int::{Cond, Poly, bounds};
use crate::isl::Set;
use crate::model::{ArrayId, Axis, Buffer, Cell, CellId, Effect, Mode, Model, Storage};
use crate::refusal::Result;
use std::collections::HashMap;

/// The cells that an access goes to instead, each where its condition is the first to hold.
pub type Redirection = Vec<(Cond, Cell)>;

/// A buffer that stands for `array` and has room for `cells`.
pub fn new_buffer(
    model: &mut Model,
    array: ArrayId,
    cells: &Set,
    foldable: bool,
) -> Result<ArrayId> {
    let original = model.arrays[array].clone();
    let rank = cells.dim(crate::isl::Dim::Out)?;
    let axes = (0..rank)
        .map(|dim| Ok(Axis::Whole(model.abbreviate_ends(bounds(cells, dim)?))))
        .collect::<Result<_>>()?;
    let buffer = Buffer {
        axes,
        contiguous: rank.saturating_sub(1),
        expanded: true,
        foldable,
        original: original.name.clone(),
    };
    let id = model.add_array(
        &format!("{}_expanded", original.name),
        original.element_bytes,
        rank,
        Storage::Buffer(buffer),
    );
    model.arrays[id].single_definition = original.single_definition;
    Ok(id)
}

/// Applies all redirections at once. The last cell of each is taken whatever its condition.
pub fn redirect(model: &mut Model, redirections: &[(Use, Redirection)]) {
    for statement in 0..model.statements.len() {
        let own: Vec<_> = redirections.iter().filter(|(each, _)| each.0 == statement).collect();
        let mut reads = HashMap::<CellId, _>::new();
        for ((_, access), cells) in own.iter().filter(|(each, _)| !each.1.writes()) {
            let ((_, last), others) = cells.split_last().expect("an access goes somewhere");
            let mut node = model.nodes.read(last.clone());
            for (condition, cell) in others.iter().rev() {
                let (test, read) =
                    (model.nodes.test(condition.clone()), model.nodes.read(cell.clone()));
                node = model.nodes.gate(test, read, node);
            }
            reads.insert(access.cell, node);
        }
        if !reads.is_empty() {
            model.replace_reads(statement, &reads);
        }
        for effect in std::mem::take(&mut model.statements[statement].effects) {
            let Some((_, cells)) =
                own.iter().find(|(each, _)| each.1.writes() && each.1.cell == effect.cell)
            else {
                model.statements[statement].effects.push(effect);
                continue;
            };
            let mut open = effect.only.clone();
            for (position, (condition, cell)) in cells.iter().enumerate() {
                let condition =
                    if position + 1 == cells.len() { true.into() } else { condition.clone() };
                let piece = Effect {
                    cell: model.nodes.cell(cell.clone()),
                    only: Cond::all([open.clone(), condition.clone()]),
                    ..effect.clone()
                };
                model.statements[statement].effects.push(piece);
                open = Cond::all([open, !condition]);
            }
        }
    }
}

/// The uses of an array, with the reads of one cell by one statement as one.
pub fn distinct_uses(model: &Model, array: ArrayId) -> Vec<Use> {
    let mut uses = Vec::<Use>::new();
    for (statement, access) in model.uses(array) {
        match uses.iter_mut().find(|(own, other)| {
            (*own, other.cell, other.mode) == (statement, access.cell, access.mode)
        }) {
            Some((_, other)) => other.only = Cond::any([other.only.clone(), access.only]),
            None => uses.push((statement, access)),
        }
    }
    uses
}

/// The instances of `write` that no certain write overwrites in the same iteration of the outer
/// `depth` loops.
pub fn surviving(model: &Model, uses: &[Use], write: &Use, depth: usize) -> Set {
    let later = uses.iter().filter(|each| each.1.mode == Mode::Write);
    let overwritten = later.map(|later| conflicts(model, write, later).agreeing(depth).domain());
    overwritten
        .fold(model.instances(write.0, &write.1), |left, gone| left.subtract(&gone).coalesce())
}

pub fn iterators(range: std::ops::Range<usize>) -> Vec<Poly> {
    range.map(Poly::iter).collect()
}
