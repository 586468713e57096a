//! Regions: a run of sibling nests and the path between them.
//!
//! The original blocks stay in place as the fallback, so a region need not be closed: other ways
//! in are none of its business, and the guard shows that other ways out are never taken.

use super::sizes::{expected_successor, is_bypassed};
use super::{BlockId, Branch, Function, Host, Kind, LoopId, LoopStatus, ValueId};
use crate::refusal::{Cause, Refusal, Result};
use std::collections::BTreeSet;

#[derive(Clone, Debug)]
pub struct Region {
    pub nests: Vec<LoopId>,
    pub blocks: BTreeSet<BlockId>,
    /// The blocks from which the region is left for `target`.
    pub exiting: Vec<BlockId>,
    pub target: BlockId,
    /// Values of the region that only the new code of later regions uses.
    pub wanted: BTreeSet<ValueId>,
}

/// The loop that an inlined copy was made of.
pub struct Twin {
    /// The block in front of it, which has no PHIs.
    pub front: BlockId,
    pub latch: BlockId,
    /// Which of the latch's successors is the exit.
    pub way_out: usize,
}

/// The blocks from `start` on that only pass control along, then the first that does more.
fn passage(function: &Function, start: BlockId) -> Vec<BlockId> {
    let next = |&block: &BlockId| {
        let here = &function.blocks[block];
        let idle = |&value: &ValueId| {
            matches!(function.values[value].kind, Kind::Phi(_) | Kind::Terminator | Kind::Marker)
        };
        match here.successors[..] {
            [next]
                if next > block && !is_header(function, next) && here.values.iter().all(idle) =>
            {
                Some(next)
            }
            _ => None,
        }
    };
    std::iter::successors(Some(start), next).collect()
}

fn is_header(function: &Function, block: BlockId) -> bool {
    function.blocks[block].innermost.is_some_and(|own| function.loops[own].header == block)
}

impl Region {
    /// The region of one nest, left by the exit that its outer loop normally takes.
    pub fn of_nest(function: &Function, nest: LoopId) -> Result<Self> {
        let header = function.loops[nest].header;
        let mut blocks: BTreeSet<_> = function.loops[nest].blocks.iter().copied().collect();
        let leaves = |&from: &BlockId| {
            let outside = function.blocks[from].successors.iter().filter(|to| !blocks.contains(to));
            outside.map(move |&to| (from, to)).collect::<Vec<_>>()
        };
        let exits: Vec<_> = blocks.iter().flat_map(leaves).collect();
        let is_own = |from: BlockId| function.blocks[from].innermost == Some(nest);
        let end = |to| *passage(function, to).last().expect("a passage is never empty");
        let unlikeliness = |&(from, to): &(BlockId, BlockId)| {
            let fatal = matches!(function.blocks[end(to)].branch, Branch::Other);
            (fatal, !is_own(from), !function.blocks[from].successors.contains(&header), from)
        };
        let never_ends = || Refusal::from(Cause::Endless);
        let (from, to) = exits.iter().copied().min_by_key(unlikeliness).ok_or_else(never_ends)?;

        let alike = |&(own, other): &(BlockId, BlockId)| is_own(own) && end(other) == end(to);
        let normal: Vec<_> = exits.into_iter().filter(alike).collect();
        if normal.len() < 2 || is_header(function, end(to)) {
            return Ok(Self {
                nests: vec![nest],
                blocks,
                exiting: vec![from],
                target: to,
                wanted: BTreeSet::new(),
            });
        }
        let mut exiting = BTreeSet::new();
        for (from, to) in normal {
            let mut path = passage(function, to);
            path.pop();
            exiting.insert(*path.last().unwrap_or(&from));
            blocks.extend(path);
        }
        Ok(Self {
            nests: vec![nest],
            blocks,
            exiting: Vec::from_iter(exiting),
            target: end(to),
            wanted: BTreeSet::new(),
        })
    }

    pub fn entry(&self, function: &Function) -> BlockId {
        function.loops[self.nests[0]].header
    }

    /// If the region is an inlined copy: a branch in front of it leads to its original too.
    pub fn twin(&self, function: &Function) -> Option<Twin> {
        let before = |&block: &BlockId| {
            let mut entering =
                function.blocks[block].predecessors.iter().filter(|&&own| own < block);
            entering.next().copied().filter(|_| entering.next().is_none())
        };
        let is_copy =
            self.nests.len() == 1 && function.loops[self.nests[0]].status == LoopStatus::Inlined;
        let mut way =
            std::iter::successors(before(&self.entry(function)).filter(|_| is_copy), before);
        let [_, front] = function.blocks
            [way.find(|&own| function.blocks[own].successors.len() > 1)?]
        .successors[..] else {
            return None;
        };
        let header = *function.blocks[front].successors.first()?;
        let is_spare = function.blocks[header]
            .innermost
            .is_some_and(|own| function.loops[own].status != LoopStatus::Open);
        let &latch =
            function.blocks[header].predecessors.iter().find(|&&own| own != front && is_spare)?;
        let way_out = function.blocks[latch].successors.iter().position(|&to| to != header)?;
        Some(Twin { front, latch, way_out })
    }

    /// The guard goes on one edge in front of the first nest, so all ways in have to be alike.
    pub fn check_entry(&self, function: &Function) -> Result<()> {
        let entry = &function.blocks[self.entry(function)];
        let outside = |block: &BlockId| !function.contains(self.nests[0], *block);
        let computed = |block: &BlockId| matches!(function.blocks[*block].branch, Branch::Computed);
        let starts_differ = |value: &ValueId| {
            let Kind::Phi(blocks) = &function.values[*value].kind else { return false };
            let entering = blocks
                .iter()
                .zip(&function.values[*value].operands)
                .filter(|(from, _)| outside(from));
            entering.map(|(_, start)| start).collect::<BTreeSet<_>>().len() > 1
        };
        match entry.predecessors.iter().any(computed) || entry.values.iter().any(starts_differ) {
            true => Err(Cause::SeveralEntries.into()),
            false => Ok(()),
        }
    }

    /// This region with the nest that follows it, if plain code leads there.
    pub fn extended(&self, function: &Function, host: &dyn Host) -> Option<Self> {
        let parent = function.loops[self.nests[0]].parent;
        let (mut blocks, mut block) = (self.blocks.clone(), self.target);
        while !is_header(function, block) {
            let here = &function.blocks[block];
            let plain = here.values.iter().all(|&value| {
                obstacle(function, value).is_none()
                    && function.values[value].kind != Kind::StackMark
            });
            if here.innermost != parent || !plain || !blocks.insert(block) {
                return None;
            }
            block = match here.successors[..] {
                [only] => only,
                _ => expected_successor(function, host, block, parent)?,
            };
        }
        let next = function.blocks[block].innermost?;
        // Calls that come in halfway would find only the original loops.
        if function.loops[next].parent != parent
            || self.nests.contains(&next)
            || is_bypassed(function, host, self.nests[0], block)
        {
            return None;
        }
        let mut joined = Self::of_nest(function, next).ok()?;
        joined.blocks.extend(blocks);
        joined.nests = [&self.nests[..], &[next]].concat();
        Some(joined)
    }
}

/// Why the instruction cannot be part of a nest.
pub fn obstacle(function: &Function, value: ValueId) -> Option<Refusal> {
    let message = match &function.values[value].kind {
        Kind::Unsupported(cause) => cause.clone(),
        Kind::Allocate => Cause::Allocates,
        Kind::Free => Cause::Frees,
        _ => return None,
    };
    Some(Refusal::from(message).at(value))
}

/// Why the loop must stay as it is.
pub fn directive(function: &Function, own: LoopId) -> Option<Refusal> {
    let message = match function.loops[own].status {
        LoopStatus::Open | LoopStatus::Recovered | LoopStatus::Inlined => return None,
        LoopStatus::Directed => Cause::Pragma,
        LoopStatus::Finished | LoopStatus::Spare => Cause::Finished,
    };
    Some(Refusal::from(message).at(function.terminator(function.loops[own].header)))
}
