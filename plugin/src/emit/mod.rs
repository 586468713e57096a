//! From finished plans to IR. The original loops stay, behind the guard, as the fallback.

mod arithmetic;
mod choice;
mod clock;
mod draft;
mod environment;
mod estimates;
mod helpers;
mod memory;
mod processor;
mod profile;
mod rows;
mod runtime;
mod self_check;
mod steps;
mod threads;
mod versions;
mod word;

use crate::dispatch::Variant;
use crate::lift::{Contraction, FINISHED, Lifted};
use crate::llvm::{Block, Builder, Opcode, Value};
pub use draft::Draft;
use orthant_core::driver::Replacement;
use orthant_core::ir::{BlockId, Kind, LoopId, ValueId};
use orthant_core::lower::{Rvalue, Step};
use orthant_core::options::Options;
use orthant_core::refusal::{Refusal, Result};

use std::collections::{BTreeMap, BTreeSet};
use steps::{Emitter, Nest};
use versions::Ending;

/// What was inferred about the function that the new code may make false. It calls the C library,
/// and keeps sums in arrays that the original only writes.
const INFERRED: [&str; 5] = ["memory", "nofree", "nosync", "norecurse", "speculatable"];

/// A copy of the function with the new code in it, verified.
pub fn draft<'a>(
    lifted: &'a Lifted<'a>,
    regions: &[Vec<Variant>],
    options: &Options,
    outlines: bool,
) -> Result<Draft<'a>> {
    let draft = Draft::new(lifted);
    INFERRED.into_iter().for_each(|attribute| draft.function.remove_attribute(attribute));
    draft.function.remove_parameter_attribute("writeonly");
    write(&draft, regions, options, outlines);
    draft.function.name_funclets();
    match draft.functions().into_iter().find_map(Value::problem) {
        Some(problem) => Err(Refusal::internal(problem.lines().next().unwrap_or_default())),
        None => Ok(draft),
    }
}

fn write(draft: &Draft, regions: &[Vec<Variant>], options: &Options, outlines: bool) {
    let plans = &Vec::from_iter(regions.iter().flatten().map(|own| own.plan));
    let (function, core) = (draft.function, &draft.lifted.function);
    let labels: Vec<_> =
        regions.iter().map(|own| draft.lifted.label(own[0].plan.region.nests[0])).collect();
    let is_header = |block: &&BlockId| {
        core.blocks[**block].innermost.is_some_and(|own| core.loops[own].header == **block)
    };
    let headers = plans.iter().flat_map(|plan| &plan.region.blocks).filter(is_header);
    function
        .add_loop_hints(&headers.map(|&block| draft.block(block)).collect::<Vec<_>>(), FINISHED);
    let contracting = plans
        .iter()
        .flat_map(|plan| &plan.region.blocks)
        .filter(|_| draft.lifted.contraction == Contraction::Pinned);
    let contracting: BTreeSet<_> =
        contracting.flat_map(|&block| &core.blocks[block].values).collect();
    contracting.iter().for_each(|&&value| draft.value(value).forbid_contraction());
    let iterations = count_iterations(draft, plans);

    // The exit of one region may lead straight to the entry of the next, so all entries come first.
    let open = |variants: &Vec<Variant>| {
        Vec::from_iter(variants.iter().map(|own| open_entry(draft, own.plan)))
    };
    let entries: Vec<_> = regions.iter().map(open).collect();
    let exits: Vec<_> = regions.iter().map(|own| current_target(draft, own[0].plan)).collect();
    let mut merges = Vec::new();
    for (((variants, entries), exit), label) in regions.iter().zip(entries).zip(exits).zip(labels) {
        let nest = |(variant, &(_, fallback)): (_, &(Block, Block))| Nest {
            outlines,
            ..Nest::new(draft, variant, &iterations, fallback, label.clone(), options)
        };
        let nests: Vec<_> = variants.iter().zip(&entries).map(nest).collect();
        merges.extend(region(&nests, entries.iter().map(|own| own.0), exit));
    }
    merges.into_iter().for_each(|(value, block, result)| value.merge_with(block, result));

    for &value in contracting {
        draft
            .lifted
            .fusion(draft.lifted.value(value))
            .into_iter()
            .for_each(|fusion| fusion.apply(&Builder::new(function), draft.value(value)));
    }
    // Stack colouring would take a variable for dead wherever it sees none of its markers.
    let locals: BTreeSet<_> = plans.iter().flat_map(|plan| &plan.marked_locals).collect();
    let markers: BTreeSet<_> = locals
        .into_iter()
        .flat_map(|&local| &core.values[local].users)
        .filter(|&&user| core.values[user].kind == Kind::Marker)
        .collect();
    markers.into_iter().for_each(|&marker| draft.value(marker).erase());

    let widest = plans
        .iter()
        .flat_map(|plan| &plan.code.versions)
        .map(|own| own.vector_bits)
        .max()
        .unwrap_or(0);
    for each in draft.functions() {
        if each
            .setting("min-legal-vector-width")
            .and_then(|bits| bits.parse().ok())
            .is_some_and(|bits: u32| bits < widest)
        {
            each.set_setting("min-legal-vector-width", &widest.to_string());
        }
    }
}

/// The guards of a region's variants follow each other, and each processor enters just one.
/// Returns the values that are used after the region, each with a block and its counterpart there.
fn region(
    nests: &[Nest],
    guards: impl Iterator<Item = Block>,
    exit: Block,
) -> Vec<(Value, Block, Value)> {
    let last = nests.last().expect("a variant");
    let (draft, plan, mut merges, mut unfinished) = (last.draft, last.plan, Vec::new(), Vec::new());
    // The self-check reads the values of the loop that the plan was made from.
    let twin = plan
        .region
        .twin(&draft.lifted.function)
        .filter(|_| nests.iter().all(|own| own.plan.self_check.is_none()));
    twin.iter().for_each(|twin| last.fallback.get().redirect(draft.block(twin.front)));
    for (nest, guard) in nests.iter().zip(guards) {
        let (mut emitter, known) = (Emitter::new(nest, draft.function), draft.functions().len());
        let handover = match emitter.versions(guard) {
            Ending::Open(results) => {
                let end = emitter.builder.block();
                emitter.builder.jump(exit);
                merges.extend(
                    join(draft, nest.plan, results, end, exit)
                        .map(|(value, result)| (value, end, result)),
                );
                None
            }
            Ending::Undone(handover) => {
                nest.plan.self_check.as_ref().map(|check| (check, handover))
            }
        };
        emitter.retarget(&draft.functions()[known..]);
        if handover.is_some() || nest.options.profile || nest.ticket.is_some() {
            unfinished.push((emitter, handover));
        }
    }
    let Some((first, _)) = unfinished.first() else { return merges };
    let next = match &twin {
        Some(twin) => {
            let latch = draft.block(twin.latch);
            open_exit(first, &[latch], latch.successors()[twin.way_out])
        }
        None => open_exit(first, &exiting_blocks(draft, plan), exit),
    };
    let mut end = first.builder.block();
    for (mut emitter, handover) in unfinished {
        emitter.builder.move_to_end(end);
        emitter.stop_timing(0);
        emitter.report_time();
        handover
            .into_iter()
            .for_each(|(check, handover)| emitter.compare_versions(check, &handover, exit, next));
        emitter.print_profile_at_exit();
        end = emitter.builder.block();
    }
    let builder = Builder::new(draft.function);
    builder.move_to_end(end);
    builder.jump(next);
    merges
}

fn exiting_blocks(draft: &Draft, plan: &Replacement) -> Vec<Block> {
    plan.region.exiting.iter().map(|&block| draft.block(block)).collect()
}

/// Gives the PHIs of `exit` their values for the edge from `end`, the last block of the new loops.
/// Returns the other values that are used after the region, each with its counterpart.
fn join(
    draft: &Draft,
    plan: &Replacement,
    results: Vec<(ValueId, Value)>,
    end: Block,
    exit: Block,
) -> impl Iterator<Item = (Value, Value)> + use<> {
    let exiting = exiting_blocks(draft, plan);
    let results = results.into_iter().map(|(value, result)| (draft.value(value), result));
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
fn open_exit(emitter: &Emitter, exiting: &[Block], exit: Block) -> Block {
    let first = exit.split_edges(exiting, "orthant.exit");
    let next = exit.split_edges(&[first], "orthant.exit");
    first.terminator().erase();
    emitter.builder.move_to_end(first);
    emitter.builder.locate(exiting[0].terminator());
    next
}

/// A counter for each loop around a region whose iteration the new code needs.
fn count_iterations(draft: &Draft, plans: &[&Replacement]) -> BTreeMap<LoopId, Value> {
    let mut needed = BTreeSet::new();
    for plan in plans {
        plan.walk(&mut |step| {
            if let Step::Define(_, Rvalue::Iteration(of)) = step {
                needed.insert(*of);
            }
        });
    }
    let counter = |of: LoopId| {
        let (builder, own) = (Builder::new(draft.function), &draft.lifted.function.loops[of]);
        let header = draft.block(own.header);
        builder.move_before(header.instructions().next().expect("a terminator"));
        let counter = builder.phi(builder.int(64));
        builder.move_before(header.terminator());
        let next = builder.binary(Opcode::LLVMAdd, counter, counter.ty().constant(1));
        for from in header.predecessors() {
            let value = if own.blocks.iter().any(|&block| draft.block(block) == from) {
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
fn open_entry(draft: &Draft, plan: &Replacement) -> (Block, Block) {
    let first = &draft.lifted.function.loops[plan.region.nests[0]];
    let header = draft.block(first.header);
    let mut entering = header.predecessors();
    entering.retain(|&from| first.blocks.iter().all(|&block| draft.block(block) != from));
    let fallback = header.split_edges(&entering, "orthant.original");
    (fallback.split_edges(&entering, "orthant.guard"), fallback)
}

/// Where the region's exit leads, now that there may be a guard in front of its target.
fn current_target(draft: &Draft, plan: &Replacement) -> Block {
    let from = plan.region.exiting[0];
    let position = draft.lifted.function.blocks[from]
        .successors
        .iter()
        .position(|&to| to == plan.region.target);
    draft.block(from).successors()[position.expect("an exit edge")]
}
