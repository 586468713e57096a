//! Contraction: storage for only what is live at once under the chosen schedule.
//!
//! If a subscript follows a loop's row to within `spread`, each cell is touched only while the row
//! is in a window that long. Cells `tile + spread` apart are then never live together.

use super::{Loop, Role, Tree};
use crate::model::{Axis, Model, Use};
use serde::{Deserialize, Serialize};

pub struct Folding {
    /// Per subscript.
    pub axes: Vec<Option<Axis>>,
    pub reuse: Reuse,
}

/// The subscript that follows the loop, with its sign and its least and greatest lead over it.
fn follower(model: &Model, uses: &[Use], level: &Loop) -> Option<(usize, i128, i128, i128)> {
    let dims = 0..model.nodes[uses[0].1.cell].subscripts.len();
    dims.flat_map(|dim| [(dim, 1), (dim, -1)]).find_map(|(dim, sign)| {
        let lead = |each: &Use| {
            (model.nodes[each.1.cell].subscripts[dim].clone() * sign - level.plane.get(&each.0)?)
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
        reuse: Reuse::default(),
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
                    folding.axes[dim] =
                        Some(Axis::Folded { size, sign, phase: least, range: None });
                }
                if least < most {
                    break;
                }
                folding.reuse.per_thread |= matches!(level.role, Role::Threads);
                folding.reuse.by_innermost |= matches!(level.role, Role::Inner(_));
            }
            _ => break,
        }
    }
    folding
}

/// Which loops use a folded buffer afresh in each iteration.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Reuse {
    /// The threaded loop does, so each thread has a copy.
    pub per_thread: bool,
    pub by_innermost: bool,
}
