//! Loops that call functions of the module. A copy with their bodies in it is tried, one loop at a
//! time from the inside out, and stays only if it gets new code.

use crate::lift::Lifted;
use crate::llvm::Unit;
use crate::machine;
use crate::recover::Backup;
use orthant_core::driver::Driver;
use orthant_core::ir::{LoopId, LoopStatus};
use orthant_core::limits;
use orthant_core::options::Options;

/// Each trial copies and analyzes the function.
const MOST_TRIALS: usize = 8;

/// Whether the user and the host have left the loop open, and no loop inside has a copy already.
fn is_open(lifted: &Lifted, own: LoopId) -> bool {
    let function = &lifted.function;
    let is_linked = lifted.unit.function.source_file() == "ld-temp.o";
    let inner =
        function.loops[own].blocks.iter().filter_map(|&block| function.blocks[block].innermost);
    // Before a link-time optimization, the host has marked the loops that it has unrolled or vectorized.
    let is_plain = |each: LoopId| match function.loops[each].status {
        LoopStatus::Open => true,
        LoopStatus::Directed | LoopStatus::Finished => is_linked && each != own,
        _ => false,
    };
    inner.into_iter().all(is_plain)
        && function.around(Some(own)).all(|each| {
            !matches!(function.loops[each].status, LoopStatus::Inlined | LoopStatus::Spare)
        })
}

fn copies(lifted: &Lifted) -> Vec<LoopId> {
    let loops = (0..lifted.function.loops.len()).map(LoopId::new);
    loops.filter(|&own| lifted.function.loops[own].status == LoopStatus::Inlined).collect()
}

/// Changes the function if a loop gains from that.
pub fn inline<'a>(unit: &'a Unit, options: &Options) -> Option<Backup<'a>> {
    let (mut first, mut refused) = (None, 0);
    for _ in 0..MOST_TRIALS {
        let headers = unit.calling_loops(limits::LANE_INSTRUCTIONS);
        if headers.len() <= refused
            || unit.function.takes_labels()
            || machine::obstacle(unit, options).is_some()
        {
            break;
        }
        let mut lifted = Lifted::new(unit);
        lifted.exclude_unselected_loops(options);
        let open = headers
            .into_iter()
            .filter(|&own| lifted.loop_at(own).is_some_and(|own| is_open(&lifted, own)));
        let Some(header) = open.into_iter().nth(refused) else { break };
        let (known, backup) = (
            Vec::from_iter(copies(&lifted).into_iter().map(|own| lifted.header(own))),
            Backup::new(unit),
        );
        let gains = unit.inline_into_copy(header, limits::LANE_INSTRUCTIONS) && {
            let (lifted, target) = (Lifted::new(unit), &machine::target(unit, options));
            let driver = Driver {
                function: &lifted.function,
                host: &lifted,
                target,
                options,
                obstacle: None,
                prints: false,
                explains: false,
            };
            copies(&lifted)
                .into_iter()
                .any(|own| !known.contains(&lifted.header(own)) && driver.gains(own))
        };
        match (gains, &first) {
            (false, _) => refused += 1,
            (true, None) => first = Some(backup),
            (true, Some(_)) => backup.discard(),
        }
    }
    first
}
