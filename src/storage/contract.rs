//! Contraction: buffers folded to what is live at once under the chosen schedule.

use crate::int::bounds;
use crate::isl::Set;
use crate::model::{ArrayId, Axis, Buffer, Model, Storage};
use crate::plan::{Reuse, Tree, folding};
use crate::refusal::Result;
use std::collections::BTreeMap;

/// A fold to at least this many cells is cut to what the sizes need.
const LONG_FOLD: i128 = 32;

/// Folds the buffers and moves the program's dead intermediates into folded buffers.
/// `contiguous` gives each array's best unit-stride subscript.
pub fn contract(
    program: &Model,
    tree: &Tree,
    contiguous: &[Option<usize>],
) -> Result<(Model, BTreeMap<ArrayId, Reuse>)> {
    let mut model = program.clone();
    let mut folded = BTreeMap::new();
    for array in model.array_ids() {
        crate::isl::spend(1)?;
        let (uses, described) = (model.uses(array), model.arrays[array].clone());
        let mut buffer = match described.storage {
            _ if uses.is_empty() => continue,
            Storage::Buffer(buffer) if buffer.foldable => buffer,
            Storage::Memory(memory) if memory.dead => {
                let cells = uses.iter().fold(Set::nothing(described.rank), |all, each| {
                    all.union(&model.relation(each.0, &each.1).range())
                });
                let axes = (0..described.rank)
                    .map(|dim| Ok(Axis::Whole(model.abbreviate_ends(bounds(&cells, dim)?))));
                Buffer {
                    axes: axes.collect::<Result<_>>()?,
                    contiguous: described.rank - 1,
                    expanded: false,
                    foldable: true,
                    original: described.name,
                }
            }
            _ => continue,
        };
        let folding = folding(&model, &uses, tree);
        if !buffer.expanded && folding.axes.iter().all(Option::is_none) {
            continue;
        }
        // A buffer of constant size can lie on the stack, and has constant strides.
        let is_constant = buffer
            .axes
            .iter()
            .zip(&folding.axes)
            .all(|(axis, fold)| fold.is_some() || axis.length().as_constant().is_some());
        for (axis, mut fold) in buffer.axes.iter_mut().zip(folding.axes) {
            if let (
                Axis::Whole(whole),
                Some(Axis::Folded { size: LONG_FOLD.., range, .. }),
                false,
            ) = (&axis, &mut fold, is_constant)
            {
                *range = Some(whole.clone());
            }
            *axis = fold.unwrap_or(axis.clone());
        }
        buffer.contiguous = contiguous[array.index()].unwrap_or(buffer.contiguous);
        model.arrays[array].storage = Storage::Buffer(buffer);
        folded.insert(array, folding.reuse);
    }
    Ok((model, folded))
}
