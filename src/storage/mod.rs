//! Where values are kept: changes of storage before scheduling, and contraction after it.

mod accumulators;
mod contract;
mod copies;
mod maximal;
mod merge;
mod privatize;

pub use contract::contract;

use crate::deps::conflicts;
use crate::isl::{Set, spend};
use crate::model::{ArrayId, Mode, Model, Storage, Use};
use crate::options::Expand;
use crate::refusal::{Result, at_most};

/// The model without the false dependences that `expand` asks to remove, and why an array was not
/// expanded.
pub fn rewrite(model: &Model, expand: Expand) -> Result<(Model, Vec<String>)> {
    let mut program = model.clone();
    let notes = remove_false_dependences(&mut program, expand)?;
    Ok((program, notes))
}

fn remove_false_dependences(model: &mut Model, expand: Expand) -> Result<Vec<String>> {
    at_most(4 * crate::limits::STATEMENTS, model.statements.len(), "stores")?;
    accumulators::keep_last_values(model)?;
    merge::mark_locals(model)?;
    let mut notes = Vec::new();
    for array in model.array_ids() {
        spend(1)?;
        if expand != Expand::Maximal && matches!(model.arrays[array].storage, Storage::Scalar) {
            accumulators::move_to_destination(model, array)?;
        }
    }
    for array in model.array_ids() {
        spend(1)?;
        if matches!(model.arrays[array].storage, Storage::Scalar | Storage::Memory(_)) {
            match expand {
                Expand::Auto => privatize::privatize(model, array)?,
                Expand::Maximal => notes.extend(maximal::expand(model, array)?),
                Expand::Off => {}
            }
        }
    }
    for array in model.array_ids() {
        spend(1)?;
        let foldable = expand == Expand::Auto && is_intermediate(model, array)?;
        if let Storage::Memory(memory) = &mut model.arrays[array].storage {
            memory.dead = foldable;
        }
    }
    merge::merge(model);
    at_most(crate::limits::STATEMENTS, model.statements.len(), "statements")?;
    Ok(notes)
}

/// Whether the array is the program's own, and holds nothing of interest before or after the nest.
fn is_intermediate(model: &Model, array: ArrayId) -> Result<bool> {
    let uses = model.uses(array);
    if !matches!(&model.arrays[array].storage, Storage::Memory(memory) if memory.dead)
        || irregularity(model, &uses).is_some()
    {
        return Ok(false);
    }
    for each in uses.iter().filter(|each| each.1.mode != Mode::Write) {
        if !model
            .instances(each.0, &each.1)
            .intersect_params(&model.context)
            .is_subset(&preceded(model, &uses, each, 0))?
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The instances of `access` whose cell a certain write among `uses` has written before, in the
/// same iteration of the outer `depth` loops.
fn preceded(model: &Model, uses: &[Use], access: &Use, depth: usize) -> Set {
    let writes = uses.iter().filter(|each| each.1.mode == Mode::Write);
    let reached = writes.map(|write| conflicts(model, write, access).agreeing(depth).range());
    reached
        .fold(Set::nothing(model.statements[access.0].depth()), |all, more| all.union(&more))
        .coalesce()
}

/// Why the array's cells cannot be moved one by one.
fn irregularity(model: &Model, uses: &[Use]) -> Option<&'static str> {
    let first = &model.nodes[uses.first()?.1.cell];
    let array = &model.arrays[first.array];
    let mut cells = uses.iter().map(|each| &model.nodes[each.1.cell]);
    if cells.clone().any(|cell| cell.pointer.is_some()) {
        Some("a subscript depends on data")
    } else if cells.any(|cell| cell.ty != first.ty || cell.ty.bytes() != array.element_bytes) {
        Some("it is accessed with several types")
    } else if first.ty.bytes().count_ones() != 1 {
        Some("its elements have an odd size")
    } else {
        None
    }
}
