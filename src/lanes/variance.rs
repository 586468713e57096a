//! Which values differ between lanes, and where lanes go different ways.
//!
//! A *uniform* value is the same in all lanes that are active where it is computed.

use super::access::Access;
use super::flow::{Flow, Node};
use super::forms::{Forms, Symbol, atoms, factor};
use crate::int::Poly;
use crate::ir::{BlockId, ExprKind, Kind, LoopId, ValueId};
use std::collections::{BTreeMap, BTreeSet};

/// What follows from some values, through data and through control.
#[derive(Clone, Default)]
pub struct Spread {
    pub values: BTreeSet<ValueId>,
    /// The nodes for which such a value decides how they are reached from their dominator.
    pub joins: BTreeSet<Node>,
    /// The loops for which one decides how an iteration ends.
    pub loops: BTreeSet<LoopId>,
}

impl Spread {
    fn decides(&self, flow: &Flow, node: Node, counted: Option<BlockId>) -> bool {
        match node {
            Node::Block(block) => {
                Some(block) != counted
                    && flow.test(block).is_some_and(|test| self.values.contains(&test))
            }
            Node::Loop(own) => self.loops.contains(&own),
        }
    }

    /// `follows` adds values by a rule of the caller's. The branch of `counted` decides nothing.
    pub fn new(
        flow: &Flow,
        counted: Option<BlockId>,
        follows: &dyn Fn(&Self, ValueId) -> bool,
    ) -> Self {
        let nodes =
            flow.links.iter().map(|(&node, own)| (node, flow.deciders(own.level, Some(node))));
        let nodes: BTreeMap<_, _> = nodes.collect();
        let loops: Vec<_> =
            flow.loops().into_iter().map(|own| (own, flow.deciders(own, None))).collect();
        let mut spread = Self::default();
        loop {
            let before = spread.values.len() + spread.joins.len() + spread.loops.len();
            for &value in &flow.values {
                if !spread.values.contains(&value)
                    && (follows(&spread, value) || spread.is_mixed(flow, value))
                {
                    spread.values.insert(value);
                }
            }
            for (own, deciders) in &loops {
                if deciders.iter().any(|&node| spread.decides(flow, node, counted)) {
                    spread.loops.insert(*own);
                }
            }
            for (node, deciders) in &nodes {
                if deciders.iter().any(|&node| spread.decides(flow, node, counted)) {
                    spread.joins.insert(*node);
                }
            }
            if before == spread.values.len() + spread.joins.len() + spread.loops.len() {
                return spread;
            }
        }
    }

    /// Whether control decides which of several values this one is.
    fn is_mixed(&self, flow: &Flow, value: ValueId) -> bool {
        let home = flow.home(value).expect("a value of the loop");
        let has_ways = match flow.carrier(value) {
            Some(own) if own == flow.root => false,
            Some(own) => {
                (self.joins.contains(&Node::Loop(own))
                    && flow.links[&Node::Loop(own)].incoming.len() > 1)
                    || (self.loops.contains(&own) && flow.latches(own).len() > 1)
            }
            None => {
                matches!(flow.function.values[value].kind, Kind::Phi(_))
                    && self.joins.contains(&Node::Block(home))
            }
        };
        has_ways
            || flow.around(home).any(|own| self.loops.contains(&own) && flow.leaves(value, own))
    }

    /// Whether the node has a mask of its own.
    pub fn narrows(&self, flow: &Flow, node: Node) -> bool {
        self.joins.contains(&node) && !flow.links[&node].is_certain
    }

    /// The nodes around and above the block that some lanes may skip or leave early, from the inside out.
    pub fn masks(&self, flow: &Flow, block: BlockId) -> Vec<Node> {
        let (mut node, mut found) = (Node::Block(block), Vec::new());
        loop {
            let links = &flow.links[&node];
            found.extend(self.narrows(flow, node).then_some(node));
            node = match links.dominator {
                Some(above) => above,
                None if links.level == flow.root => return found,
                None => {
                    found.extend(
                        self.loops
                            .contains(&links.level)
                            .then_some(Node::Block(flow.header(links.level))),
                    );
                    Node::Loop(links.level)
                }
            };
        }
    }
}

/// How the counters differ from one lane to the next.
pub type Direction = Vec<(LoopId, i128)>;

#[derive(Clone)]
pub struct Variance {
    pub direction: Direction,
    pub spread: Spread,
}

/// The bytes from the address in one lane to that in the next, if that is known in advance.
fn stride(forms: &Forms, direction: &Direction, spread: &Spread, access: &Access) -> Option<Poly> {
    let moves = |own: LoopId| direction.iter().any(|&(moving, _)| moving == own);
    let address = access.address();
    let is_uniform = |var: u32| match forms.symbol(var) {
        Symbol::Term(expr, _) => !expr.any(&mut |part| match part.kind {
            ExprKind::Value(leaf) => spread.values.contains(&leaf),
            ExprKind::Recurrence { over, .. } => moves(over),
            _ => false,
        }),
        _ => true,
    };
    let mut symbols = atoms(&address, true);
    if let Some(Symbol::Sweep(count)) = access.sweep.map(|var| forms.symbol(var)) {
        symbols.extend(atoms(&count, true));
        if direction.iter().any(|&(own, _)| count.has(&forms.counter(own))) {
            return None;
        }
    }
    let step = |&(own, by): &(LoopId, i128)| Some(factor(&address, &forms.counter(own))? * by);
    let stride: Poly = direction.iter().map(step).sum::<Option<_>>()?;
    (symbols.into_iter().all(is_uniform) && !stride.varies()).then_some(stride)
}

impl Variance {
    pub fn new(forms: &Forms, accesses: &[Access], direction: Direction) -> Self {
        let flow = &forms.flow;
        let written: BTreeSet<_> =
            accesses.iter().filter(|own| own.writes).map(|own| own.base).collect();
        let reads: BTreeMap<_, _> = accesses.iter().map(|own| (own.value, own)).collect();
        let follows = |spread: &Spread, value: ValueId| {
            let own = &flow.function.values[value];
            match own.kind {
                Kind::Load { .. } => {
                    forms.fixed(value).is_none()
                        && (written.contains(&reads[&value].base)
                            || stride(forms, &direction, spread, reads[&value])
                                .is_none_or(|own| !own.is_zero()))
                }
                Kind::Phi(_) if forms.steady.contains_key(&value) => false,
                Kind::Phi(_) => {
                    direction.iter().any(|&(own, _)| flow.carrier(value) == Some(own))
                        || flow.incoming(value).iter().any(|(_, own)| spread.values.contains(own))
                }
                _ => own.operands.iter().any(|own| spread.values.contains(own)),
            }
        };
        let counted = direction.get(1).map(|&(own, _)| flow.latches(own)[0]);
        Self { spread: Spread::new(flow, counted, &follows), direction }
    }

    pub fn varies(&self, value: ValueId) -> bool {
        self.spread.values.contains(&value)
    }

    pub fn stride(&self, forms: &Forms, access: &Access) -> Option<Poly> {
        stride(forms, &self.direction, &self.spread, access)
    }
}
