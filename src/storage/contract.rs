//! Contraction: storage for only what is live at once under the chosen schedule.
//!
//! If a subscript follows a loop's row to within `spread`, each cell is touched only while the row
//! is in a window that long. Cells `tile + spread` apart are then never live together.

use super::Use;
use crate::int::bounds;
use crate::isl::Set;
use crate::model::{ArrayId, Axis, Buffer, Model, Storage};
use crate::refusal::Result;
use crate::schedule::{Loop, Role, Tree};
use std::rc::Rc;

pub struct Folding {
    /// Per subscript.
    pub axes: Vec<Option<Axis>>,
    /// The loops within one iteration of which each cell lives and dies.
    pub confining: Vec<Rc<Loop>>,
}

/// The subscript that follows the loop, with its sign and its least and greatest lead over it.
fn follower(model: &Model, uses: &[Use], level: &Loop) -> Option<(usize, i128, i128, i128)> {
    let dims = 0..model.nodes[uses[0].1.cell].subscripts.len();
    dims.flat_map(|dim| [(dim, 1), (dim, -1)]).find_map(|(dim, sign)| {
        let lead = |each: &Use| {
            (model.nodes[each.1.cell].subscripts[dim].clone() * sign - level.row.get(&each.0)?)
                .as_constant()
        };
        let leads = uses.iter().map(lead).collect::<Option<Vec<_>>>()?;
        Some((dim, sign, *leads.iter().min()?, *leads.iter().max()?))
    })
}

/// How the array with these uses, of which there is at least one, can be folded under `tree`.
pub fn folding(model: &Model, uses: &[Use], mut tree: &Tree) -> Folding {
    let mut folding = Folding {
        axes: vec![None; model.nodes[uses[0].1.cell].subscripts.len()],
        confining: Vec::new(),
    };
    loop {
        match tree {
            Tree::Sequence(children) => {
                let holds_all = |child: &&Tree| {
                    let statements = child.statements();
                    uses.iter().all(|each| statements.contains(&each.0))
                };
                let Some(child) = children.iter().find(holds_all) else { break };
                tree = child;
            }
            // The iterations of a register tile run side by side.
            Tree::Loop(level) if !matches!(level.role, Role::Run(_)) => {
                tree = &level.body;
                let Some((dim, sign, least, most)) = follower(model, uses, level) else { break };
                if least < most && matches!(level.role, Role::Inner(_)) {
                    break;
                }
                let size = level.tile + most - least;
                if !matches!(folding.axes[dim], Some(Axis::Folded { size: known, .. }) if known <= size)
                {
                    folding.axes[dim] = Some(Axis::Folded { size, sign, phase: least });
                }
                if least < most {
                    break;
                }
                folding.confining.push(level.clone());
            }
            _ => break,
        }
    }
    folding
}

/// Folds the buffers and moves the program's dead intermediates into folded buffers.
/// `contiguous` gives each array's best unit-stride subscript.
pub fn contract(
    model: &mut Model,
    tree: &Tree,
    contiguous: &[Option<usize>],
) -> Result<Vec<(ArrayId, Folding)>> {
    let mut folded = Vec::new();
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
        let folding = folding(model, &uses, tree);
        if !buffer.expanded && folding.axes.iter().all(Option::is_none) {
            continue;
        }
        for (axis, fold) in buffer.axes.iter_mut().zip(&folding.axes) {
            *axis = fold.clone().unwrap_or(axis.clone());
        }
        buffer.contiguous = contiguous[array.index()].unwrap_or(buffer.contiguous);
        model.arrays[array].storage = Storage::Buffer(buffer);
        folded.push((array, folding));
    }
    Ok(folded)
}
