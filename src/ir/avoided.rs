//! Blocks of a region that ordinary calls do without. The guard shows that they are not reached.

use super::{BlockId, Branch, Function, Host, Kind, LoopStatus, Op, Region, Type, ValueId};
use std::collections::BTreeSet;

pub fn avoided_blocks(function: &Function, host: &dyn Host, region: &Region) -> BTreeSet<BlockId> {
    let mut avoided = BTreeSet::new();
    for &block in region.blocks.iter().rev().filter(|&&block| block != region.entry(function)) {
        let here = &function.blocks[block];
        let is_spare =
            here.innermost.is_some_and(|own| function.loops[own].status == LoopStatus::Spare);
        let only_leads_there =
            !here.successors.is_empty() && here.successors.iter().all(|to| avoided.contains(to));
        if is_spare || only_leads_there || grows_container(function, host, block) {
            avoided.insert(block);
        }
    }
    avoided
}

/// Whether the block hands an object to a function, behind a test of a number in that object, as
/// `push` does with a full vector. A nest beside such a block is better taken by itself.
fn grows_container(function: &Function, host: &dyn Host, block: BlockId) -> bool {
    let here = &function.blocks[block];
    let (&[from], Some(own)) = (&here.predecessors[..], here.innermost) else { return false };
    let Branch::If(test) = function.blocks[from].branch else { return false };
    let test = &function.values[test];
    if !matches!(test.kind, Kind::Pure { op: Op::Compare(_), .. }) || function.height(own) > 2 {
        return false;
    }
    let base = |pointer: ValueId| host.evolution(pointer, Some(own))?.base();
    let is_call = |value: &&ValueId| match function.values[**value].kind {
        Kind::Terminator => matches!(here.branch, Branch::Other),
        ref kind => matches!(kind, Kind::Unsupported(crate::refusal::Cause::Call(..))),
    };
    let arguments =
        here.values.iter().filter(is_call).flat_map(|&call| &function.values[call].operands);
    let is_tested = |object: ValueId| {
        let numbers =
            test.operands.iter().filter(|&&own| matches!(function.values[own].ty, Type::Int(_)));
        numbers.filter_map(|&own| base(function.pointer(own)?)).any(|own| own == object)
    };
    arguments
        .filter(|&&own| function.values[own].ty == Type::Pointer)
        .filter_map(|&own| base(own))
        .any(is_tested)
}
