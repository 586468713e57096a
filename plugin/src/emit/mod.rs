//! From finished plans to IR. The original loops stay, behind the guard, as the fallback.

mod arithmetic;
mod memory;
mod runtime;
mod steps;
mod threads;

use crate::lift::{FINISHED, Lifted};
use crate::llvm::{Block, Builder, Opcode, Value};
use orthant_core::driver::Plan;
use orthant_core::ir::{Kind, LoopId};
use orthant_core::lower::{Rvalue, Step};
use orthant_core::options::Options;
use orthant_core::target::Target;
use std::collections::{BTreeMap, BTreeSet};
use steps::{Emitter, Nest};

/// Returns the functions that were changed or created.
pub fn apply(lifted: &Lifted, plans: &[Plan], target: &Target, options: &Options) -> Vec<Value> {
    let (function, core) = (lifted.unit.function, &lifted.function);
    // These two steps need the loop analysis, which the others make stale.
    for block in plans.iter().flat_map(|plan| &plan.region.blocks) {
        if core.blocks[*block].innermost.is_some_and(|own| core.loops[own].header == *block) {
            lifted.unit.add_loop_hint(lifted.block(*block), FINISHED);
        }
    }
    let iterations = count_iterations(lifted, plans);

    // The exit of one region may lead straight to the entry of the next, so all entries come first.
    let entries: Vec<_> = plans.iter().map(|plan| open_entry(lifted, plan)).collect();
    let exits: Vec<_> = plans.iter().map(|plan| current_target(lifted, plan)).collect();
    let (mut changed, mut merges) = (vec![function], Vec::new());
    for ((plan, (guard, fallback)), exit) in plans.iter().zip(entries).zip(exits) {
        let nest = Nest::new(lifted, plan, &iterations, fallback, target, options);
        let mut emitter = Emitter::new(&nest, function);
        let results = emitter.versions(guard);
        let end = emitter.builder.block();
        emitter.builder.jump(exit);
        for phi in exit.phis() {
            let own = results
                .iter()
                .find(|(value, _)| *value == phi && plan.region.exiting.len() > 1)
                .map(|(_, result)| *result);
            let as_before = || {
                phi.incoming()
                    .into_iter()
                    .find(|(from, _)| {
                        [*from]
                            == *plan
                                .region
                                .exiting
                                .iter()
                                .map(|&own| lifted.block(own))
                                .collect::<Vec<_>>()
                    })
                    .map(|(_, value)| value)
            };
            phi.add_incoming(end, own.or_else(as_before).unwrap_or(phi.ty().poison()));
        }
        let joins_exits =
            |value: &Value| value.block() == Some(exit) && plan.region.exiting.len() > 1;
        merges.extend(
            results
                .into_iter()
                .filter(|(value, _)| !joins_exits(value))
                .map(|(value, result)| (value, end, result)),
        );
        changed.extend(nest.helpers.take());
    }
    merges.into_iter().for_each(|(value, block, result)| value.merge_with(block, result));

    // Stack colouring would take a variable for dead wherever it sees none of its markers.
    let locals: BTreeSet<_> = plans.iter().flat_map(|plan| &plan.marked_locals).collect();
    let markers: BTreeSet<_> = locals
        .into_iter()
        .flat_map(|&local| &core.values[local].users)
        .filter(|&&user| core.values[user].kind == Kind::Marker)
        .collect();
    markers.into_iter().for_each(|&marker| lifted.value(marker).erase());

    let widest = plans.iter().map(|plan| plan.code.vector_bits).max().unwrap_or(0);
    for each in &changed {
        if each
            .setting("min-legal-vector-width")
            .and_then(|bits| bits.parse().ok())
            .is_some_and(|bits: u32| bits < widest)
        {
            each.set_setting("min-legal-vector-width", &widest.to_string());
        }
    }
    changed
}

/// A counter for each loop around a region whose iteration the new code needs.
fn count_iterations(lifted: &Lifted, plans: &[Plan]) -> BTreeMap<LoopId, Value> {
    let mut needed = BTreeSet::new();
    for plan in plans {
        plan.code.walk(&mut |step| {
            if let Step::Define(_, Rvalue::Iteration(of)) = step {
                needed.insert(*of);
            }
        });
    }
    let counter = |of: LoopId| {
        let (builder, own) = (Builder::new(lifted.unit.function), &lifted.function.loops[of]);
        let header = lifted.block(own.header);
        builder.move_before(header.instructions().next().expect("a terminator"));
        let counter = builder.phi(builder.int(64));
        builder.move_before(header.terminator());
        let next = builder.binary(Opcode::LLVMAdd, counter, counter.ty().constant(1));
        for from in header.predecessors() {
            let value = if own.blocks.iter().any(|&block| lifted.block(block) == from) {
                next
            } else {
                counter.ty().zero()
            };
            from.successors()
                .into_iter()
                .filter(|&to| to == header)
                .for_each(|_| counter.add_incoming(from, value));
        }
        (of, counter)
    };
    needed.into_iter().map(counter).collect()
}

/// Two new blocks in front of the region: an empty one for the guard, and the way into the original.
fn open_entry(lifted: &Lifted, plan: &Plan) -> (Block, Block) {
    let first = &lifted.function.loops[plan.region.nests[0]];
    let header = lifted.block(first.header);
    let mut entering = header.predecessors();
    entering.retain(|&from| first.blocks.iter().all(|&block| lifted.block(block) != from));
    let fallback = header.split_edges(&entering, "orthant.original");
    (fallback.split_edges(&entering, "orthant.guard"), fallback)
}

/// Where the region's exit leads, now that there may be a guard in front of its target.
fn current_target(lifted: &Lifted, plan: &Plan) -> Block {
    let from = plan.region.exiting[0];
    let position =
        lifted.function.blocks[from].successors.iter().position(|&to| to == plan.region.target);
    lifted.block(from).successors()[position.expect("an exit edge")]
}
