//! The control flow of a slice, for one iteration of the root or for a block of them in lanes.
//!
//! Nodes are written along the tree of dominators. One that is not certain to run has a flag, which
//! the edges into it set. Where lanes may differ the flag is a mask, and the node is skipped if it is
//! empty. So a uniform instruction runs only if some lane runs it in the source.

use super::writer::{Key, Writer, scalar};
use crate::int::Poly;
use crate::ir::{BlockId, Branch, Comparison, Kind, LoopId, Type, ValueId};
use crate::lanes::{Node, Pass, Slice};
use crate::lower::{Logic, LoopKind, Rvalue, Shape, Step, Temp};
use crate::model::Reason;
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Copy)]
pub enum Mode<'p> {
    /// Accesses go to the addresses that the plan has worked out.
    Lanes,
    /// Each instruction is copied as it is.
    Source,
    Inspect(&'p Pass),
    Rehearse,
}

/// The lanes of a partial block.
#[derive(Clone)]
pub struct Tail {
    pub mask: Temp,
    /// For each lane, a variable with its number, or with 0 if it repeats the first.
    pub numbers: Vec<u32>,
}

#[derive(Clone)]
pub struct Walk<'p> {
    pub slice: &'p Slice,
    pub mode: Mode<'p>,
    pub lanes: u32,
    pub values: HashMap<ValueId, Temp>,
    /// By access, the fields of bundles that are loaded early or stored late.
    pub fields: HashMap<usize, Temp>,
    /// Values that the caller reads from their registers afterwards.
    pub kept: BTreeSet<ValueId>,
    /// The active lanes; `None` is all.
    pub mask: Option<Temp>,
    pub tail: Option<Tail>,
    /// A loop at which the walk ends.
    pub until: Option<LoopId>,
}

impl<'p> Walk<'p> {
    pub fn new(slice: &'p Slice, mode: Mode<'p>, lanes: u32) -> Self {
        let (values, fields, kept, mask, tail, until) = Default::default();
        Self { slice, mode, lanes, values, fields, kept, mask, tail, until }
    }
}

impl Writer<'_> {
    pub fn shape_of(&self, value: ValueId) -> Shape {
        let lanes = if self.plan.body.variance.varies(value) { self.walk.lanes } else { 1 };
        Shape { ty: self.type_of(value), lanes }
    }

    pub fn value(&mut self, value: ValueId) -> Temp {
        match (self.walk.values.get(&value), self.walk.mode) {
            (Some(&known), _) => known,
            (None, Mode::Source) if self.walk.slice.given.contains(&value) => {
                self.handed_over(value)
            }
            (None, Mode::Rehearse) => self.hoisted(value),
            (None, _) => {
                assert!(
                    self.plan.body.forms.flow.home(value).is_none(),
                    "a value is used before it is there"
                );
                self.define(Rvalue::Outside(value), scalar(self.type_of(value)))
            }
        }
    }

    pub fn kept(&mut self, value: ValueId) -> Temp {
        self.get(Key::Kept(value), self.shape_of(value))
    }

    fn is_divergent(&self, of: LoopId) -> bool {
        self.walk.lanes > 1 && self.plan.body.variance.spread.loops.contains(&of)
    }

    fn flag(&self, node: Node) -> Shape {
        let (flow, spread) = (&self.plan.body.forms.flow, &self.plan.body.variance.spread);
        let is_mask = match flow.links[&node].dominator {
            Some(_) => spread.narrows(flow, node),
            None => spread.loops.contains(&flow.links[&node].level),
        };
        Shape { ty: Type::BOOL, lanes: if is_mask { self.walk.lanes } else { 1 } }
    }

    pub fn clear_flags(&mut self, level: LoopId) {
        let (flow, slice) = (&self.plan.body.forms.flow, self.walk.slice);
        for &node in slice.nodes.iter().filter(|node| flow.links[node].level == level) {
            if !flow.links[&node].is_certain || node == Node::Block(flow.header(level)) {
                let none = self.constant(0, self.flag(node));
                self.set(Key::Reached(node), none);
            }
        }
    }

    /// One iteration of a loop.
    pub fn iteration(&mut self, level: LoopId) {
        self.clear_flags(level);
        self.node(Node::Block(self.plan.body.forms.flow.header(level)));
    }

    pub fn node(&mut self, node: Node) {
        if !self.walk.slice.nodes.contains(&node) {
            return;
        } else if self.plan.body.forms.flow.links[&node].is_certain {
            return self.with_dominated(node);
        }
        let (flag, outer) = (self.get(Key::Reached(node), self.flag(node)), self.walk.mask);
        let test = self.any(flag);
        self.when(test, |own| {
            if own.shape(flag).lanes > 1 {
                own.walk.mask = Some(flag);
                own.pass_gate(node, flag);
            }
            own.with_dominated(node);
        });
        self.walk.mask = outer;
    }

    fn with_dominated(&mut self, node: Node) {
        match node {
            Node::Block(block) => self.block(block),
            Node::Loop(own) if self.walk.until == Some(own) => return,
            Node::Loop(own) if self.walk.slice.loops.contains(&own) => self.repeat(own),
            Node::Loop(_) => {}
        }
        self.plan.body.forms.flow.links[&node].dominated.iter().for_each(|&below| self.node(below));
    }

    fn repeat(&mut self, of: LoopId) {
        let (flow, var, outer) = (&self.plan.body.forms.flow, self.counter(of), self.walk.mask);
        let header = Node::Block(flow.header(of));
        self.fill_panels(of);
        self.push(Step::Assign(var, (-1).into()));
        if self.is_divergent(of) {
            let all = outer.unwrap_or_else(|| self.constant(-1, self.flag(header)));
            self.set(Key::Reached(header), all);
        }
        let mut again = None;
        let body = self.body(|own| {
            own.push(Step::Assign(var, Poly::var(var) + 1));
            own.limit_rehearsal(of);
            if own.is_divergent(of) {
                own.walk.mask = Some(own.get(Key::Reached(header), own.flag(header)));
            }
            own.iteration(of);
            let flag = own.get(Key::Reached(header), own.flag(header));
            again = Some(own.any(flag));
        });
        let is_open = matches!(self.walk.mode, Mode::Source | Mode::Inspect(_));
        let kind = if is_open { LoopKind::Inner { parallel: false } } else { LoopKind::Final };
        self.push(Step::Repeat { body, again: again.expect("just written"), kind });
        self.walk.mask = outer;
        self.restore_escaping(of);
    }

    /// Behind a loop, its values are those that each lane has left it with.
    pub fn restore_escaping(&mut self, of: LoopId) {
        let (flow, slice) = (&self.plan.body.forms.flow, self.walk.slice);
        let values = flow.function.loops[of]
            .blocks
            .iter()
            .flat_map(|&own| &flow.function.blocks[own].values);
        for &value in values.filter(|&own| slice.values.contains(own) && flow.leaves(*own, of)) {
            let last = self.kept(value);
            self.walk.values.insert(value, last);
        }
    }

    fn block(&mut self, block: BlockId) {
        let (flow, slice) = (&self.plan.body.forms.flow, self.walk.slice);
        let (level, is_divergent) =
            (flow.level(block), flow.around(block).any(|own| self.is_divergent(own)));
        for &value in
            flow.function.blocks[block].values.iter().filter(|own| slice.values.contains(own))
        {
            if !matches!(flow.function.values[value].kind, Kind::Phi(_)) {
                self.push(Step::Locate(value));
            }
            let Some(temp) = self.instruction(value) else { continue };
            let temp = self.spread(temp, self.shape_of(value).lanes);
            self.walk.values.insert(value, temp);
            if self.walk.kept.contains(&value) || (level != flow.root && flow.leaves(value, level))
            {
                self.set_where(Key::Kept(value), self.walk.mask.filter(|_| is_divergent), temp);
            }
            self.note_found(value);
        }
        match self.walk.mode {
            Mode::Rehearse => self.mark_cells(block),
            Mode::Inspect(pass) if pass.checks.contains(&block) => {
                let goes_on = self.leads_to(block, &|way| way.is_some());
                self.push(Step::Demand(goes_on, Reason::UsualPath));
            }
            _ => {}
        }
        for to in flow.successors(block) {
            let test = slice
                .branches
                .contains(&block)
                .then(|| self.leads_to(block, &|way| way == Some(to)));
            match test {
                Some(test) if self.shape(test).lanes == 1 => {
                    self.when(test, |own| own.edge(block, to, own.walk.mask))
                }
                _ => {
                    let mask = self.both(self.walk.mask, test);
                    self.edge(block, to, mask);
                }
            }
        }
    }

    /// Whether the block's branch takes one of the wanted ways. Inactive lanes may hold poison.
    fn leads_to(&mut self, block: BlockId, is_wanted: &dyn Fn(Option<BlockId>) -> bool) -> Temp {
        let flow = &self.plan.body.forms.flow;
        let ways: Vec<_> = flow.targets[&block].iter().map(|&way| is_wanted(way)).collect();
        let mut test = self.value(flow.test(block).expect("a branch"));
        if self.shape(test).lanes > 1 || matches!(self.walk.mode, Mode::Rehearse) {
            test = self.freeze(test);
        }
        let Branch::Switch(_, cases) = &flow.function.blocks[block].branch else {
            return if ways[0] { test } else { self.not(test) };
        };
        let mut differs = self.constant(0, scalar(Type::BOOL));
        for (&case, _) in cases.iter().zip(&ways[1..]).filter(|(_, way)| **way != ways[0]) {
            let case = self.constant(case, scalar(self.shape(test).ty));
            let is_it = self.compare(Comparison::Equal, test, case);
            differs = self.logic(Logic::Or, differs, is_it);
        }
        if ways[0] { self.not(differs) } else { differs }
    }

    /// Sets the PHIs and the flag behind an edge that the lanes in `mask` take.
    fn edge(&mut self, from: BlockId, to: BlockId, mask: Option<Temp>) {
        let (body, slice) = (&self.plan.body, self.walk.slice);
        let flow = &body.forms.flow;
        let repeated = flow.repeats((from, to));
        let node = if repeated.is_some() { Node::Block(to) } else { flow.entered(to) };
        let mut ended = flow
            .around(from)
            .filter(|&own| repeated == Some(own) || !flow.function.contains(own, to));
        let is_partial =
            body.variance.spread.joins.contains(&node) || ended.any(|own| self.is_divergent(own));
        for phi in flow
            .phis(to)
            .filter(|own| slice.values.contains(own) && !body.forms.counters.contains(own))
        {
            let (_, new) =
                flow.incoming(phi).into_iter().find(|(own, _)| *own == from).expect("an edge");
            let new = self.value(new);
            let new = self.spread(new, self.shape_of(phi).lanes);
            self.set_where(Key::Phi(phi), mask.filter(|_| is_partial), new);
        }
        if !slice.nodes.contains(&node) || (flow.links[&node].is_certain && repeated.is_none()) {
            return;
        }
        let shape = self.flag(node);
        // Lanes that wait in another branch will come here too, if the flag is a scalar.
        let reached = match mask {
            Some(mask) if shape.lanes == 1 => self.any(mask),
            Some(mask) => mask,
            None => self.constant(-1, shape),
        };
        let before = self.get(Key::Reached(node), shape);
        let now = self.logic(Logic::Or, before, reached);
        self.set(Key::Reached(node), now);
    }
}
