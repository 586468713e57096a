//! Which operands of a register tile are packed, and into how large a panel.

use super::levels::Search;
use crate::cost::{Axes, Stride, Variation};
use crate::deps::conflicts;
use crate::int::function;
use crate::model::{CellId, Node, NodeId};
use crate::plan::{Hyperplane, Kernel, Pack};
use crate::refusal::Result;
use std::collections::BTreeSet;

impl Search<'_> {
    /// The narrow operands of one tile fill half of level 1. The panels fill half of level 2, or a
    /// little of level 3 if that is more.
    pub(super) fn panel(&self, kernel: &Kernel, bytes: i128) -> (i128, i128) {
        let [first, second, third] = self.costs.target.caches;
        let room = (second / 2).max(third / 8);
        let count = |wide: bool| {
            kernel.packs.iter().filter(|pack| pack.across_lanes == wide).count().max(1) as i128
        };
        let depth = 1 << (first / 2 / (bytes * kernel.height * count(true))).clamp(16, 512).ilog2();
        (depth, 1 << (room / (bytes * depth * kernel.width * count(true))).clamp(1, 64).ilog2())
    }

    /// The largest operands that vary along the run and along just one side of the tile.
    pub(super) fn packs(
        &mut self,
        statement: usize,
        fixed: &[Hyperplane],
        axes: &Axes,
        varies: &Variation,
        is_gated: bool,
    ) -> Result<Vec<Pack>> {
        let (model, profile) = (self.costs.model, &self.costs.profiles[statement]);
        // Arithmetic that a test skips could raise an exception.
        let tested = model.nodes.reachable(profile.test);
        let mut packable = BTreeSet::<NodeId>::new();
        for &node in &profile.nodes {
            let own = match model.nodes[node] {
                Node::Read(cell) => {
                    profile.references.get(&cell).is_some_and(|reference| !reference.writes)
                        && self.is_stable(statement, cell, fixed)?
                }
                Node::Root(..) => false,
                _ => !is_gated || tested.contains(&node) || model.op(node).is_none(),
            };
            let one_sided = !(varies.jam.contains(&node) && varies.lanes.contains(&node));
            if own
                && one_sided
                && model.nodes.operands(node).iter().all(|operand| packable.contains(operand))
            {
                packable.insert(node);
            }
        }
        let mut packs = Vec::new();
        let mut pending: BTreeSet<_> = model.statements[statement]
            .effects
            .iter()
            .flat_map(|effect| model.roots(effect))
            .collect();
        while let Some(node) = pending.pop_last() {
            let across_lanes = varies.lanes.contains(&node);
            let streams = match model.nodes[node] {
                Node::Read(cell) => profile
                    .references
                    .get(&cell)
                    .is_some_and(|reference| reference.stride(&axes.run.step) == Stride::Unit),
                _ => false,
            };
            let is_free = model.op(node) == Some(crate::ir::Op::Negate);
            if packable.contains(&node)
                && varies.run.contains(&node)
                && !is_free
                && model.type_of(node).packs_into_vectors()
            {
                if across_lanes || (varies.jam.contains(&node) && !streams) {
                    packs.push(Pack { statement, node, across_lanes });
                }
            } else {
                pending.extend(model.nodes.operands(node));
            }
        }
        Ok(packs)
    }

    /// Whether no write comes between two reads of one cell, within an iteration of `fixed`: the
    /// reads all follow the writes, or all precede them.
    fn is_stable(&mut self, statement: usize, cell: CellId, fixed: &[Hyperplane]) -> Result<bool> {
        let (model, key) = (self.costs.model, (statement, cell, fixed.to_vec()));
        if let Some(&known) = self.stable.get(&key) {
            return Ok(known);
        }
        let uses = model.uses(model.nodes[cell].array);
        let read = uses
            .iter()
            .find(|(own, access)| *own == statement && access.cell == cell)
            .expect("one of its reads");
        let time = |own: usize| {
            function(model.statements[own].depth(), fixed.iter().map(|plane| &plane[&own]))
        };
        let (mut after, mut before) = (false, false);
        for write in uses.iter().filter(|(own, access)| {
            access.writes() && fixed.iter().all(|plane| plane.contains_key(own))
        }) {
            let together = time(statement).apply_range(&time(write.0).reverse());
            after |= !conflicts(model, read, write).intersect(&together).is_empty()?;
            before |= !conflicts(model, write, read).intersect(&together.reverse()).is_empty()?;
        }
        self.stable.insert(key, !(after && before));
        Ok(!(after && before))
    }
}
