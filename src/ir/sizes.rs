//! Branches that only ask whether a nest is empty, or that pick one of its specialised copies.
//!
//! Rotation, unswitching and versioning leave many of these. The guard takes one side for granted,
//! so that the degenerate copies cost nothing. A wrong guess only makes the original loops run.

use super::{BlockId, Branch, Expr, ExprKind, Function, Host, Kind, LoopId, Op, Type, ValueId};
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

/// The inputs of some values. A load is known by its address, so that all its copies agree.
struct Inputs<'a> {
    function: &'a Function,
    host: &'a dyn Host,
    /// The loop whose iterations do not count as variation.
    parent: Option<LoopId>,
    found: HashSet<Rc<Expr>>,
    seen: HashSet<ValueId>,
    varies: bool,
}

impl<'a> Inputs<'a> {
    fn of(
        function: &'a Function,
        host: &'a dyn Host,
        parent: Option<LoopId>,
        values: impl IntoIterator<Item = ValueId>,
    ) -> Self {
        let (found, seen) = Default::default();
        let mut inputs = Self { function, host, parent, found, seen, varies: false };
        values.into_iter().for_each(|value| inputs.visit(value));
        inputs
    }

    fn is_inner(&self, own: Option<LoopId>) -> bool {
        own.is_some() && !self.function.around(self.parent).any(|outer| Some(outer) == own)
    }

    fn evolution(&mut self, value: ValueId) -> Option<Rc<Expr>> {
        let home = self.function.values[value].home;
        let expr = self
            .host
            .evolution(value, home.and_then(|(b, _)| self.function.blocks[b].innermost))?;
        self.varies |= expr.any(&mut |part| {
            matches!(part.kind, ExprKind::Recurrence { over, .. } if self.is_inner(Some(over)))
        });
        Some(expr)
    }

    fn visit(&mut self, id: ValueId) {
        let value = &self.function.values[id];
        if matches!(value.kind, Kind::Constant(_)) || !self.seen.insert(id) {
            return;
        }
        let inner = self.is_inner(value.home.and_then(|(b, _)| self.function.blocks[b].innermost));
        let expr = if value.ty == Type::BOOL { None } else { self.evolution(id) };
        let parts = match (&value.kind, expr) {
            (_, Some(expr)) if expr.kind != ExprKind::Value(id) => expr.values(),
            (Kind::Pure { op, .. }, _) if !matches!(op, Op::Call { .. }) => value.operands.clone(),
            (Kind::Load { .. }, _) => {
                let address = self.evolution(value.operands[0]);
                return self.found.extend(address);
            }
            _ => {
                self.varies |= inner;
                return self.found.extend([Expr::new(value.ty, ExprKind::Value(id))]);
            }
        };
        parts.into_iter().for_each(|part| self.visit(part));
    }
}

/// For each side of the two-way branch in `block`, the blocks that only this side reaches.
fn exclusive_blocks(function: &Function, block: BlockId) -> [Vec<BlockId>; 2] {
    const BOTH: usize = 3;
    let mut sides = [Vec::new(), Vec::new()];
    let successors = function.blocks[block].successors.iter().zip([1, 2]);
    let mut frontier: BTreeMap<_, usize> =
        successors.filter(|(to, _)| **to > block).map(|(&to, side)| (to, side)).collect();
    // Blocks are numbered in reverse post-order, so the least one has all its marks.
    while frontier.values().any(|&marks| marks != BOTH) {
        let Some((next, marks)) = frontier.pop_first() else { break };
        if marks != BOTH {
            sides[marks - 1].push(next);
        }
        for &to in function.blocks[next].successors.iter().filter(|&&to| to > next) {
            *frontier.entry(to).or_default() |= marks;
        }
    }
    sides
}

/// Whether the nest is what is left of a deeper one for when one of that one's loops is empty.
pub fn is_degenerate_copy(function: &Function, host: &dyn Host, nest: LoopId) -> bool {
    let (parent, mut block) = (function.loops[nest].parent, function.loops[nest].header);
    loop {
        let entering = function.blocks[block].predecessors.iter().filter(|&&from| from < block);
        let [&from] = entering.collect::<Vec<_>>()[..] else { return false };
        if function.blocks[from].innermost != parent {
            return false;
        }
        if let Some(usual) =
            expected_successor(function, host, from, parent).filter(|&usual| usual != block)
        {
            let depth =
                |block: &BlockId| function.around(function.blocks[*block].innermost).count();
            let side = usize::from(function.blocks[from].successors[1] == usual);
            let deepest = exclusive_blocks(function, from)[side].iter().map(depth).max();
            return deepest > Some(depth(&from) + function.height(nest));
        }
        block = from;
    }
}

/// Whether a test that is not about sizes can lead past `nest` to the block `later`.
pub fn is_bypassed(function: &Function, host: &dyn Host, nest: LoopId, later: BlockId) -> bool {
    let (parent, mut block) = (function.loops[nest].parent, function.loops[nest].header);
    loop {
        let entering = function.blocks[block].predecessors.iter().filter(|&&from| from < block);
        let [&from] = entering.collect::<Vec<_>>()[..] else { return false };
        let fork = &function.blocks[from];
        if fork.innermost != parent {
            return false;
        } else if matches!(fork.branch, Branch::If(_))
            && expected_successor(function, host, from, parent).is_none()
            && !exclusive_blocks(function, from).concat().contains(&later)
        {
            return true;
        }
        block = from;
    }
}

/// The side that the branch in `block` is expected to take while `parent` runs one iteration.
pub fn expected_successor(
    function: &Function,
    host: &dyn Host,
    block: BlockId,
    parent: Option<LoopId>,
) -> Option<BlockId> {
    let here = &function.blocks[block];
    let Branch::If(condition) = here.branch else { return None };
    let tested = Inputs::of(function, host, parent, [condition]);
    if tested.varies || tested.found.is_empty() {
        return None;
    }
    let sides = exclusive_blocks(function, block);
    let depth = |block: &BlockId| function.around(function.blocks[*block].innermost).count();
    let depths =
        sides.each_ref().map(|side| side.iter().map(depth).fold(depth(&block), usize::max));
    let covers = |values: Vec<ValueId>| {
        tested.found.is_subset(&Inputs::of(function, host, parent, values).found)
    };

    if depths[0] != depths[1] {
        let deeper = usize::from(depths[1] > depths[0]);
        let exit_test = |&from: &BlockId| match function.blocks[from].branch {
            Branch::If(test)
                if function.blocks[from].successors.iter().any(|to| depth(to) < depth(&from)) =>
            {
                Some(test)
            }
            _ => None,
        };
        return covers(sides[deeper].iter().filter_map(exit_test).collect())
            .then(|| here.successors[deeper]);
    }
    // Of two versions of a nest, the one whose addresses are specialised for the tested strides.
    let general = sides.each_ref().map(|side| {
        let values = side.iter().flat_map(|&block| &function.blocks[block].values);
        depths[0] > depth(&block)
            && covers(values.filter_map(|&value| function.pointer(value)).collect())
    });
    (general[0] != general[1]).then(|| here.successors[usize::from(general[0])])
}
