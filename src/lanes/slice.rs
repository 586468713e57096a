//! The part of a loop's body that some of its instructions depend on, control included.

use super::flow::{Flow, Node};
use crate::ir::{BlockId, Kind, LoopId, ValueId};
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct Slice {
    pub values: BTreeSet<ValueId>,
    /// Values that it uses but does not compute.
    pub given: BTreeSet<ValueId>,
    /// The blocks whose branch is evaluated. Any other takes all its ways.
    pub branches: BTreeSet<BlockId>,
    /// The nodes of which it has to be known whether they run.
    pub nodes: BTreeSet<Node>,
    /// The inner loops that run.
    pub loops: BTreeSet<LoopId>,
}

#[derive(Clone, Copy)]
pub enum Need {
    Value(ValueId),
    Node(Node),
    /// Whether the block runs, and where it goes.
    Branch(BlockId),
}

/// What differs between slices.
pub struct Rules<'r> {
    /// The operands of an instruction other than a PHI.
    pub operands: &'r dyn Fn(ValueId) -> Vec<ValueId>,
    pub is_given: &'r dyn Fn(ValueId) -> bool,
    /// Branches that are not evaluated. The root's latch never is.
    pub is_ignored: &'r dyn Fn(BlockId) -> bool,
    /// The root's PHIs that follow from the number of the iteration.
    pub counters: &'r BTreeSet<ValueId>,
}

impl Slice {
    pub fn new(flow: &Flow, rules: &Rules, roots: impl IntoIterator<Item = Need>) -> Self {
        let (mut slice, mut pending) = (Self::default(), Vec::from_iter(roots));
        while let Some(need) = pending.pop() {
            match need {
                Need::Value(value) => slice.add_value(flow, rules, value, &mut pending),
                Need::Node(node) if slice.nodes.insert(node) => {
                    let links = &flow.links[&node];
                    pending.extend(links.dominator.map(Need::Node));
                    if !links.is_certain {
                        pending.extend(links.incoming.iter().map(|&(from, _)| Need::Branch(from)));
                    } else if links.dominator.is_none() && links.level != flow.root {
                        slice.loops.insert(links.level);
                        pending.push(Need::Node(Node::Loop(links.level)));
                        pending.extend(flow.latches(links.level).into_iter().map(Need::Branch));
                    }
                }
                Need::Node(_) => {}
                Need::Branch(block) => {
                    pending.push(Need::Node(Node::Block(block)));
                    let forks = flow.successors(block).len() > 1 && !(rules.is_ignored)(block);
                    if forks && slice.branches.insert(block) {
                        pending.extend(flow.test(block).map(Need::Value));
                    }
                }
            }
        }
        slice
    }

    fn add_value(&mut self, flow: &Flow, rules: &Rules, value: ValueId, pending: &mut Vec<Need>) {
        let Some(home) = flow.home(value) else { return };
        if (rules.is_given)(value) {
            self.given.insert(value);
            return;
        }
        pending.push(Need::Node(Node::Block(home)));
        if !self.values.insert(value) || rules.counters.contains(&value) {
            return;
        }
        if matches!(flow.function.values[value].kind, Kind::Phi(_)) {
            let ways = flow.incoming(value).into_iter();
            pending.extend(ways.flat_map(|(from, own)| [Need::Branch(from), Need::Value(own)]));
        } else {
            pending.extend((rules.operands)(value).into_iter().map(Need::Value));
        }
    }

    pub fn loads<'s>(&'s self, flow: &'s Flow) -> impl Iterator<Item = ValueId> {
        let is_load = |own: &ValueId| matches!(flow.function.values[*own].kind, Kind::Load { .. });
        self.values.iter().copied().filter(is_load)
    }
}
