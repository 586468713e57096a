//! From finished plans to IR. The original loops stay, behind the guard, as the fallback.

mod arithmetic;
mod helpers;
mod memory;
mod profile;
mod rows;
mod runtime;
mod self_check;
mod steps;
mod threads;

use crate::lift::{FINISHED, Lifted};
use crate::llvm::{Block, Builder, Opcode, Value};
use orthant_core::driver::Plan;
use orthant_core::ir::{Kind, LoopId, ValueId};
use orthant_core::lower::{Rvalue, Step};
use orthant_core::options::Options;
use orthant_core::target::Target;
use profile::Version;
use std::collections::{BTreeMap, BTreeSet};
use steps::{Emitter, Ending, Nest};

/// Returns the functions that were changed or created.
pub fn apply(
    lifted: &Lifted,
    plans: &[Plan],
    target: &Target,
    options: &Options,
    outlines: bool,
) -> Vec<Value> {
    let (function, core) = (lifted.unit.function, &lifted.function);
    // These three steps need the loop analysis, which the others make stale.
    let labels: Vec<_> = plans.iter().map(|plan| lifted.label(plan.region.nests[0])).collect();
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
    for (((plan, (guard, fallback)), exit), label) in
        plans.iter().zip(entries).zip(exits).zip(labels)
    {
        let nest = Nest::new(lifted, plan, &iterations, fallback, label, target, options);
        let mut emitter = Emitter::new(&nest, function);
        let handover = match emitter.versions(guard, outlines) {
            Ending::Open(results) => {
                let end = emitter.builder.block();
                emitter.builder.jump(exit);
                merges.extend(
                    join(lifted, plan, results, end, exit)
                        .map(|(value, result)| (value, end, result)),
                );
                None
            }
            Ending::Undone(handover) => plan.self_check.as_ref().map(|check| (check, handover)),
        };
        if handover.is_some() || options.profile {
            let next = open_exit(&emitter, exit);
            emitter.stop_timing(Version::Original);
            handover.into_iter().for_each(|(check, handover)| {
                emitter.compare_versions(check, &handover, exit, next)
            });
            emitter.builder.jump(next);
            emitter.print_profile_at_exit();
        }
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

fn exiting_blocks(lifted: &Lifted, plan: &Plan) -> Vec<Block> {
    plan.region.exiting.iter().map(|&block| lifted.block(block)).collect()
}

/// Gives the PHIs of `exit` their values for the edge from `end`, the last block of the new loops.
/// Returns the other values that are used after the region, each with its counterpart.
fn join(
    lifted: &Lifted,
    plan: &Plan,
    results: Vec<(ValueId, Value)>,
    end: Block,
    exit: Block,
) -> impl Iterator<Item = (Value, Value)> + use<> {
    let exiting = exiting_blocks(lifted, plan);
    let results = results.into_iter().map(|(value, result)| (lifted.value(value), result));
    let (joining, others): (Vec<_>, Vec<_>) =
        results.partition(|(value, _)| value.block() == Some(exit) && exiting.len() > 1);
    for phi in exit.phis() {
        let own = joining.iter().find(|(value, _)| *value == phi).map(|(_, result)| *result);
        let as_before = || {
            phi.incoming().into_iter().find(|(from, _)| exiting == [*from]).map(|(_, value)| value)
        };
        phi.add_incoming(end, own.or_else(as_before).unwrap_or(phi.ty().poison()));
    }
    others.into_iter()
}

/// Moves to a new block on the original's way to `exit`, and gives the block to go on to from there.
fn open_exit(emitter: &Emitter, exit: Block) -> Block {
    let exiting = exiting_blocks(emitter.nest.lifted, emitter.nest.plan);
    let first = exit.split_edges(&exiting, "orthant.exit");
    let next = exit.split_edges(&[first], "orthant.exit");
    first.terminator().erase();
    emitter.builder.move_to_end(first);
    emitter.builder.locate(exiting[0].terminator());
    next
}

/// A counter for each loop around a region whose iteration the new code needs.
fn count_iterations(lifted: &Lifted, plans: &[Plan]) -> BTreeMap<LoopId, Value> {
    let mut needed = BTreeSet::new();
    for plan in plans {
        plan.walk(&mut |step| {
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
