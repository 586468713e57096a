//! Loops that the source or the host has hidden: in a divided counter, or in an unrolled block.
//!
//! Neither has an affine model, so they are written into the function before it is lifted. They
//! stay only if they get new loops.

use crate::lift::Lifted;
use crate::llvm::{Block, Unit, Value};
use crate::machine;
use orthant_core::ir::{Branch, LoopId, LoopStatus, obstacle};
use orthant_core::limits;
use orthant_core::options::Options;

/// Each copies a loop twice.
const MOST_CHANGES: usize = 8;

/// The function as it was. Dropping this puts it back, after a panic too.
pub struct Backup<'a> {
    unit: &'a Unit,
    copy: Value,
    is_needed: bool,
}

impl<'a> Backup<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        Self { unit, copy: unit.function.draft(), is_needed: true }
    }
    pub fn discard(mut self) {
        self.is_needed = false;
    }
}

impl Drop for Backup<'_> {
    fn drop(&mut self) {
        if self.is_needed {
            self.unit.forget_analyses();
            self.unit.function.adopt(self.copy, &self.unit.function.blocks());
        }
        Value::discard(&[self.copy]);
    }
}

/// Whether nothing that is known in advance keeps the loop from being modelled.
fn is_open(lifted: &Lifted, header: Block) -> bool {
    let function = &lifted.function;
    let Some(own) = lifted.loop_at(header) else { return false };
    let blocks = || function.loops[own].blocks.iter().map(|&block| &function.blocks[block]);
    let status = |each: LoopId| function.loops[each].status;
    let values = || blocks().flat_map(|block| &block.values);
    let is_left = |each: LoopId| matches!(status(each), LoopStatus::Spare | LoopStatus::Finished);
    !function.around(Some(own)).any(is_left)
        && blocks()
            .filter_map(|block| block.innermost)
            .all(|each| !matches!(status(each), LoopStatus::Directed | LoopStatus::Finished))
        && blocks().all(|block| !matches!(block.branch, Branch::Computed | Branch::Other))
        && function.height(own) < limits::DEPTH
        && values().count() <= limits::INSTRUCTIONS
        && values().all(|&value| obstacle(function, value).is_none())
        && values().any(|&value| function.pointer(value).is_some())
}

/// Changes the function if it has such loops.
pub fn hidden_loops<'a>(unit: &'a Unit, options: &Options) -> Option<Backup<'a>> {
    type Change = fn(&Unit, Block);
    let mut backup = None;
    for _ in 0..MOST_CHANGES {
        let divided =
            unit.divided_loops().into_iter().map(|own| (own, Unit::split_divided as Change));
        let unrolled = unit.unrolled_loops().into_iter().map(|own| (own, Unit::reroll as Change));
        let found: Vec<_> = divided.chain(unrolled).collect();
        if found.is_empty()
            || unit.function.takes_labels()
            || machine::obstacle(unit, options).is_some()
        {
            break;
        }
        let mut lifted = Lifted::new(unit);
        lifted.exclude_unselected_loops(options);
        let Some((header, change)) = found.into_iter().find(|(own, _)| is_open(&lifted, *own))
        else {
            break;
        };
        backup.get_or_insert_with(|| Backup::new(unit));
        change(unit, header);
    }
    backup
}
