//! The control flow inside a loop, one acyclic *level* for it and for each loop inside.
//!
//! A level's nodes are its own blocks and its inner loops. An edge that repeats or leaves the level
//! leads to its end. Edges that the guard shows are never taken are left out.

use crate::ir::{BlockId, Branch, Function, Kind, LoopId, Value, ValueId, obstacle};
use crate::limits;
use crate::refusal::{Cause, Refusal, Result, at_most};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    Block(BlockId),
    Loop(LoopId),
}

pub type Edge = (BlockId, BlockId);

pub struct Links {
    pub level: LoopId,
    /// Without those that repeat a loop.
    pub incoming: Vec<Edge>,
    pub outgoing: Vec<Edge>,
    /// `None` for the level's header.
    pub dominator: Option<Node>,
    /// Where all ways from here meet again; `None` is the level's end.
    pub follower: Option<Node>,
    /// In execution order.
    pub dominated: Vec<Node>,
    /// Whether it runs exactly when its dominator does.
    pub is_certain: bool,
}

pub struct Flow<'a> {
    pub function: &'a Function,
    pub root: LoopId,
    pub latch: BlockId,
    /// Where the latch leaves for.
    pub exit: BlockId,
    /// For each block that can run, its successors, with `None` for those never taken.
    pub targets: BTreeMap<BlockId, Vec<Option<BlockId>>>,
    pub links: BTreeMap<Node, Links>,
    /// The instructions, in execution order.
    pub values: Vec<ValueId>,
}

/// The latch, which also ends the loop, and the block that it leaves for.
pub fn bottom_test(function: &Function, root: LoopId) -> Option<Edge> {
    let header = function.loops[root].header;
    let inside = |block: &&BlockId| function.contains(root, **block);
    let latches: Vec<_> = function.blocks[header].predecessors.iter().filter(inside).collect();
    let [&latch] = latches[..] else { return None };
    let end = &function.blocks[latch];
    let &exit = end.successors.iter().find(|to| !inside(to))?;
    (matches!(end.branch, Branch::If(_)) && end.innermost == Some(root)).then_some((latch, exit))
}

/// The blocks that new code can run: they hold no obstacle, and lead on to the latch.
fn usable_blocks(function: &Function, root: LoopId, latch: BlockId) -> Result<BTreeSet<BlockId>> {
    let hindrance = |block: BlockId| {
        let here = &function.blocks[block];
        let jumps = matches!(here.branch, Branch::Computed | Branch::Other);
        let held = here.values.iter().find_map(|&value| obstacle(function, value));
        held.or_else(|| jumps.then(|| Cause::ComputedJump.at(function.terminator(block))))
    };
    let (mut usable, mut pending) = (BTreeSet::new(), vec![latch]);
    let header = function.loops[root].header;
    while let Some(block) = pending.pop() {
        if hindrance(block).is_none() && usable.insert(block) && block != header {
            pending.extend(&function.blocks[block].predecessors);
        }
    }
    // An obstacle that every iteration of an inner loop meets is no rare path.
    let mut loops =
        function.loops[root].blocks.iter().filter_map(|&own| function.blocks[own].innermost);
    if loops.all(|own| usable.contains(&function.loops[own].header)) {
        return Ok(usable);
    }
    let first = function.loops[root].blocks.iter().find_map(|&block| hindrance(block));
    Err(first.unwrap_or_else(|| Refusal::from(Cause::Irreducible)))
}

impl<'a> Flow<'a> {
    /// The edges in `unused` are taken never to run, like those that lead to an obstacle.
    pub fn new(function: &'a Function, root: LoopId, unused: &[Edge]) -> Result<Self> {
        let (latch, exit) = bottom_test(function, root).ok_or(Cause::NoBound)?;
        let usable = usable_blocks(function, root, latch)?;
        let (mut targets, mut pending) = (BTreeMap::new(), vec![function.loops[root].header]);
        while let Some(block) = pending.pop() {
            if targets.contains_key(&block) {
                continue;
            }
            let is_live = |to: &BlockId| usable.contains(to) && !unused.contains(&(block, *to));
            let own = function.blocks[block].successors.iter().map(|&to| Some(to).filter(is_live));
            let own: Vec<_> = own.collect();
            pending.extend(own.iter().flatten());
            targets.insert(block, own);
        }
        at_most(limits::LANE_BLOCKS, targets.len(), "basic blocks")?;
        let values: Vec<_> =
            targets.keys().flat_map(|&block| &function.blocks[block].values).copied().collect();
        at_most(limits::LANE_INSTRUCTIONS, values.len(), "instructions")?;
        let is_unsized = |own: &Value| matches!(own.kind, Kind::Phi(_)) && own.ty.bytes() == 0;
        if let Some(&phi) = values.iter().find(|&&own| is_unsized(&function.values[own])) {
            return Err(Cause::UnusualType.at(phi));
        }
        let mut flow =
            Self { function, root, latch, exit, targets, links: BTreeMap::new(), values };
        for level in flow.loops() {
            flow.connect(level)?;
        }
        Ok(flow)
    }

    /// The root and the loops inside it that can run, each before those inside it.
    pub fn loops(&self) -> Vec<LoopId> {
        let headed = |&block: &BlockId| {
            let own = self.level(block);
            (self.header(own) == block).then_some(own)
        };
        self.targets.keys().filter_map(headed).collect()
    }

    pub fn level(&self, block: BlockId) -> LoopId {
        self.function.blocks[block].innermost.expect("a block of the loop")
    }

    pub fn header(&self, of: LoopId) -> BlockId {
        self.function.loops[of].header
    }

    /// The loops around the block, from the inside out to the root.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        let outside = self.function.loops[self.root].parent;
        self.function.around(Some(self.level(block))).take_while(move |&own| Some(own) != outside)
    }

    /// The block of an instruction of the loop.
    pub fn home(&self, value: ValueId) -> Option<BlockId> {
        let (block, _) = self.function.values[value].home?;
        self.targets.contains_key(&block).then_some(block)
    }

    /// The block that a node starts with. Nodes run in the order of these.
    pub fn start(&self, node: Node) -> BlockId {
        match node {
            Node::Block(block) => block,
            Node::Loop(own) => self.header(own),
        }
    }

    /// The node of `level` that holds the block.
    pub fn node_in(&self, level: LoopId, block: BlockId) -> Option<Node> {
        let mut node = Node::Block(block);
        for own in self.function.around(self.function.blocks[block].innermost) {
            if own == level {
                return Some(node);
            }
            node = Node::Loop(own);
        }
        None
    }

    /// The loop that the edge repeats.
    pub fn repeats(&self, (from, to): Edge) -> Option<LoopId> {
        Some(self.level(to))
            .filter(|&own| self.header(own) == to && self.function.contains(own, from))
    }

    /// The node that an edge enters, unless it repeats a loop.
    pub fn entered(&self, to: BlockId) -> Node {
        let level = self.level(to);
        if self.header(level) == to { Node::Loop(level) } else { Node::Block(to) }
    }

    pub fn successors(&self, block: BlockId) -> BTreeSet<BlockId> {
        self.targets[&block].iter().flatten().copied().collect()
    }

    /// The blocks that repeat the loop.
    pub fn latches(&self, of: LoopId) -> Vec<BlockId> {
        let header = self.header(of);
        let repeats = |from: &BlockId| {
            self.function.contains(of, *from)
                && self.targets.get(from).is_some_and(|own| own.contains(&Some(header)))
        };
        let all = self.function.blocks[header].predecessors.iter().copied().filter(repeats);
        Vec::from_iter(all.collect::<BTreeSet<_>>())
    }

    /// What the block branches on.
    pub fn test(&self, block: BlockId) -> Option<ValueId> {
        match self.function.blocks[block].branch {
            Branch::If(test) | Branch::Switch(test, _) => Some(test),
            _ => None,
        }
    }

    /// The blocks with an edge that the guard has to rule out.
    pub fn checks(&self) -> Vec<BlockId> {
        let has_unused = |(&block, own): (&BlockId, &Vec<Option<BlockId>>)| {
            (block != self.latch && own.contains(&None)).then_some(block)
        };
        self.targets.iter().filter_map(has_unused).collect()
    }

    /// The operand of a PHI for each edge inside the loop.
    pub fn incoming(&self, phi: ValueId) -> Vec<(BlockId, ValueId)> {
        let value = &self.function.values[phi];
        let (Kind::Phi(blocks), Some(home)) = (&value.kind, self.home(phi)) else {
            return Vec::new();
        };
        let is_live = |(from, _): &(BlockId, ValueId)| {
            self.targets.get(from).is_some_and(|own| own.contains(&Some(home)))
        };
        blocks.iter().copied().zip(value.operands.iter().copied()).filter(is_live).collect()
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = ValueId> {
        let values = self.function.blocks[block].values.iter().copied();
        values.take_while(|&value| matches!(self.function.values[value].kind, Kind::Phi(_)))
    }

    /// The loop whose header has this PHI.
    pub fn carrier(&self, value: ValueId) -> Option<LoopId> {
        let home = self.home(value)?;
        let is_phi = matches!(self.function.values[value].kind, Kind::Phi(_));
        Some(self.level(home)).filter(|&own| is_phi && self.header(own) == home)
    }

    /// What a header's PHI starts as, and what it is in the next iteration.
    pub fn ends(&self, phi: ValueId) -> Option<[ValueId; 2]> {
        let (own, value) = (self.carrier(phi)?, &self.function.values[phi]);
        let Kind::Phi(blocks) = &value.kind else { return None };
        let only = |repeats: bool| {
            let ways = blocks.iter().zip(&value.operands);
            let mut ways = ways.filter(|(from, _)| self.function.contains(own, **from) == repeats);
            let (_, &first) = ways.next()?;
            ways.all(|(_, &other)| other == first).then_some(first)
        };
        Some([only(false)?, only(true)?])
    }

    /// Whether a value of the loop `of` is used behind it.
    pub fn leaves(&self, value: ValueId, of: LoopId) -> bool {
        let is_outside = |&user: &ValueId| {
            self.function.values[user].home.is_some_and(|(own, _)| !self.function.contains(of, own))
        };
        self.function.values[value].users.iter().any(is_outside)
    }

    /// Whether the block runs in each iteration of `of`, with each loop between entered.
    pub fn always_runs(&self, block: BlockId, of: LoopId) -> bool {
        let mut node = Node::Block(block);
        loop {
            let links = &self.links[&node];
            node = match links.dominator {
                Some(above) if links.is_certain => above,
                Some(_) => return false,
                None if links.level == of => return true,
                None => Node::Loop(links.level),
            }
        }
    }

    /// Whether each way from the root's header to `block` passes `above`.
    pub fn dominates(&self, above: BlockId, block: BlockId) -> bool {
        let parent = |node: &Node| {
            let links = &self.links[node];
            links.dominator.or((links.level != self.root).then_some(Node::Loop(links.level)))
        };
        std::iter::successors(Some(Node::Block(block)), parent).any(|own| own == Node::Block(above))
    }

    /// The nodes whose way out decides how `node` is reached from its dominator. With `None`, how
    /// the end of `level` is reached.
    pub fn deciders(&self, level: LoopId, node: Option<Node>) -> Vec<Node> {
        let forks = |own: &Node| self.links[own].outgoing.len() > 1;
        let Some(node) = node else {
            let open =
                self.links.iter().filter(|(_, own)| own.level == level && own.follower.is_none());
            return open.map(|(&own, _)| own).filter(forks).collect();
        };
        let (mut between, mut pending) = (BTreeSet::new(), vec![node]);
        while let Some(own) = pending.pop() {
            if Some(own) != self.links[&node].dominator {
                let sources = self.links[&own].incoming.iter();
                let sources = sources.filter_map(|&(from, _)| self.node_in(level, from));
                pending.extend(sources.filter(|&source| between.insert(source)));
            }
        }
        let is_open = |own: &Node| {
            self.links[own].follower.is_none_or(|met| self.start(met) >= self.start(node))
        };
        between.into_iter().filter(forks).filter(is_open).collect()
    }

    fn connect(&mut self, level: LoopId) -> Result<()> {
        let header = self.header(level);
        let blocks = self.function.loops[level].blocks.iter().copied();
        let blocks: Vec<_> = blocks.filter(|block| self.targets.contains_key(block)).collect();
        // By their first block, which is also their order.
        let mut nodes = BTreeMap::<BlockId, (Node, Vec<Edge>, Vec<Edge>)>::new();
        for &block in &blocks {
            let node = self.node_in(level, block).expect("a block of the level");
            nodes.entry(self.start(node)).or_insert((node, Vec::new(), Vec::new()));
        }
        let key = |block: BlockId| self.node_in(level, block).map(|node| self.start(node));
        let next = |to: BlockId| key(to).filter(|_| to != header);
        for edge @ (from, to) in blocks
            .iter()
            .flat_map(|&from| self.successors(from).into_iter().map(move |to| (from, to)))
        {
            let source = key(from).expect("a block of the level");
            match next(to) {
                Some(target) if target == source && self.level(from) != level => continue,
                Some(target) if target <= source || target != to => {
                    return Err(Cause::Irreducible.at(self.function.terminator(from)));
                }
                Some(target) => nodes.get_mut(&target).expect("a live block").1.push(edge),
                None => {}
            }
            nodes.get_mut(&source).expect("a live block").2.push(edge);
        }
        let mut dominators = BTreeMap::new();
        for (&own, (_, incoming, _)) in nodes.iter().skip(1) {
            let sources = incoming.iter().filter_map(|&(from, _)| key(from));
            let common = sources.reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (dominators[&a.max(b)], a.min(b));
                }
                a
            });
            dominators.insert(own, common.ok_or(Cause::Irreducible)?);
        }
        let mut followers = BTreeMap::<BlockId, Option<BlockId>>::new();
        for (&own, (_, _, outgoing)) in nodes.iter().rev() {
            let common = outgoing.iter().map(|&(_, to)| next(to)).reduce(|mut a, mut b| {
                while let Some((x, y)) = a.zip(b).filter(|_| a != b) {
                    (a, b) = (followers[&x.min(y)], Some(x.max(y)));
                }
                a.and(b)
            });
            followers.insert(own, common.ok_or(Cause::Endless)?);
        }
        for (&own, (node, incoming, outgoing)) in &nodes {
            let dominator = dominators.get(&own).copied();
            let after = |start: BlockId| std::iter::successors(Some(start), |own| followers[own]);
            let below = dominators.iter().filter(|(_, above)| **above == own);
            let links = Links {
                level,
                incoming: incoming.clone(),
                outgoing: outgoing.clone(),
                dominator: dominator.map(|above| nodes[&above].0),
                follower: followers[&own].map(|met| nodes[&met].0),
                dominated: below.map(|(start, _)| nodes[start].0).collect(),
                is_certain: dominator.is_none_or(|above| after(above).any(|met| met == own)),
            };
            self.links.insert(*node, links);
        }
        Ok(())
    }
}
