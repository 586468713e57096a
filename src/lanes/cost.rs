//! The cycles of a loop's body, as the original runs it and in lanes.

use super::Pack;
use super::flow::Node;
use super::forms::{Needs, factor};
use super::groups::Role;
use super::slice::Slice;
use super::split::Split;
use super::{Body, Bundle};
use crate::cost::{Real, work_of};
use crate::ir::{IntOp, Kind, LoopId, Op, Type, ValueId};
use crate::target::{Target, Work};
use std::collections::{BTreeMap, BTreeSet};

/// The iterations that a loop is taken to have where data decides.
pub const UNKNOWN_LENGTH: f64 = 8.0;
/// The iterations that a loop is taken to have where the guard will know them.
pub const USUAL_LENGTH: f64 = 100.0;
/// How much longer the slowest lane stays in a loop than the average one.
const DIVERGENCE: f64 = 1.5;
/// The share of the blocks whose lanes change a guessed state.
const WRONG_GUESSES: f64 = 0.3;
/// The instructions that a core looks ahead, and so overlaps with a short chain of latencies.
const WINDOW: f64 = 200.0;
/// The host's vectorizer rarely gains more than vectors of this size give.
const HOST_VECTOR_BYTES: i128 = 32;
/// A divider takes longer for each so many bytes.
const DIVIDER_BYTES: f64 = 18.0;

pub struct Estimator<'e> {
    pub body: &'e Body<'e>,
    pub target: &'e Target,
    pub packs: &'e BTreeMap<ValueId, Pack>,
    pub bundles: &'e BTreeMap<usize, Bundle>,
    pub lengths: BTreeMap<LoopId, Real>,
    pub inner_gains: &'e BTreeMap<LoopId, f64>,
}

/// How a slice is run.
#[derive(Clone, Copy)]
struct Run<'r> {
    slice: &'r Slice,
    lanes: u32,
    is_original: bool,
}

impl Estimator<'_> {
    fn vectors(&self, ty: Type, lanes: u32) -> f64 {
        ((ty.bytes() * i128::from(lanes)) as f64 / self.target.vector_bytes as f64).max(1.0)
    }

    /// The bytes between the cells that the access touches in two iterations of its innermost loop.
    fn step(&self, position: usize) -> Option<i128> {
        let (forms, access) = (&self.body.forms, &self.body.accesses[position]);
        let level = forms.flow.level(access.block);
        let is_steady = access.leaves(forms).iter().all(|&leaf| {
            forms.flow.home(leaf).is_none_or(|home| !forms.flow.function.contains(level, home))
        });
        factor(&access.offset, &forms.counter(level))?.as_constant().filter(|_| is_steady)
    }

    fn access(&self, position: usize, lanes: u32) -> f64 {
        let (body, costs, access) = (self.body, &self.target.costs, &self.body.accesses[position]);
        let one = if access.writes { costs.store_cycles } else { costs.load_cycles };
        let is_forwarded =
            body.wave.as_ref().is_some_and(|wave| wave.forwards.contains_key(&access.value));
        let (vectors, each) = (self.vectors(access.ty, lanes), f64::from(lanes));
        let elements = access.sweep.map_or(1.0, |_| UNKNOWN_LENGTH);
        let is_scratch = matches!(body.role(position), Role::Scratch { .. });
        let is_steady = || {
            body.forms.flow.level(access.block) != body.forms.flow.root
                && self.step(position) == Some(0)
                && body.role(position) == Role::Read
        };
        elements
            * match &body.strides[position] {
                _ if lanes == 1 => one,
                _ if is_scratch || self.packs.contains_key(&access.value) => one * vectors * 1.5,
                _ if let Some(bundle) = self.bundles.get(&position) => {
                    let rounds = f64::from(bundle.len().ilog2());
                    each / bundle.len() as f64 * (one + costs.shuffle_cycles)
                        + rounds * vectors * costs.shuffle_cycles
                }
                _ if is_forwarded => one + 2.0 * costs.shuffle_cycles * vectors,
                Some(stride) if stride.is_zero() || is_steady() => one,
                Some(stride) if stride.as_constant().map(i128::abs) == Some(access.bytes()) => {
                    one * vectors * 1.5
                }
                Some(_)
                    if body.variance.spread.masks(&body.forms.flow, access.block).is_empty() =>
                {
                    each * (one + costs.shuffle_cycles)
                }
                _ => each * (one + 2.0 * costs.shuffle_cycles),
            }
    }

    fn operation(&self, value: ValueId, lanes: u32) -> Work {
        let (body, costs) = (self.body, &self.target.costs);
        let values = &body.forms.flow.function.values;
        let own = &values[value];
        let (op, widens) = match own.kind {
            Kind::Pure { op, widens, .. } => (op, widens || body.forms.host.is_offset(value)),
            Kind::SetsErrno { square_root: true } => (Op::FloatDivide, true),
            Kind::SetsErrno { .. } => (Op::Call { on_any_thread: true }, false),
            _ => {
                let cycles = body.accesses_of(value).map(|own| self.access(own, lanes)).sum();
                return Work { cycles, latency: 0.0 };
            }
        };
        let one = if own.ty == Type::Pointer { Work::default() } else { work_of(costs, op) };
        let widest = own
            .operands
            .iter()
            .map(|&own| values[own].ty)
            .chain([own.ty])
            .max_by_key(|ty| ty.bytes());
        let widest = widest.expect("a type");
        let factor = match op {
            _ if lanes == 1 || !body.variance.varies(value) => 1.0,
            Op::FloatDivide => (widest.bytes() as f64 * f64::from(lanes) / DIVIDER_BYTES).max(1.0),
            Op::Call { .. } | Op::Int(IntOp::Divide { .. } | IntOp::Remainder { .. }) => {
                1.3 * f64::from(lanes)
            }
            _ if widens => 1.3 * self.vectors(widest, lanes),
            _ => 4.0 * f64::from(lanes),
        };
        Work { cycles: one.cycles * factor, latency: one.latency }
    }

    /// Whether the load may get what the iteration before has stored.
    fn is_recurrent(&self, position: usize) -> bool {
        let (body, read) = (self.body, &self.body.accesses[position]);
        let Some(step) = self.step(position).filter(|_| !read.writes) else { return false };
        body.groups[body.group_of[position]].members.iter().map(|&own| &body.accesses[own]).any(
            |own| {
                own.writes
                    && body.forms.flow.level(own.block) == body.forms.flow.level(read.block)
                    && own.offset.without_constant() == read.offset.without_constant()
                    && own.offset.constant() - read.offset.constant() == step
            },
        )
    }

    /// The longest chain of latencies from one iteration of the level into the next.
    fn chain(&self, level: LoopId, values: &[ValueId], run: Run) -> f64 {
        let (body, flow) = (self.body, &self.body.forms.flow);
        let is_carried = |own: ValueId| flow.carrier(own) == Some(level) && !self.is_counter(own);
        // A PHI that only delays a fresh value, such as a neighbour's load, lies on no cycle.
        let mut late = BTreeSet::new();
        for &value in values {
            if is_carried(value)
                || body.accesses_of(value).any(|own| self.is_recurrent(own))
                || flow.function.values[value].operands.iter().any(|own| late.contains(own))
            {
                late.insert(value);
            }
        }
        let (mut depths, mut longest) = (BTreeMap::<ValueId, f64>::new(), 0.0f64);
        for &value in values {
            let own = &flow.function.values[value];
            let is_fed = || flow.ends(value).is_none_or(|[_, next]| late.contains(&next));
            let is_source = is_carried(value) && is_fed()
                || body.accesses_of(value).any(|own| self.is_recurrent(own));
            let inherited =
                own.operands.iter().filter_map(|own| depths.get(own)).copied().reduce(f64::max);
            let Some(depth) = is_source.then_some(0.0).or(inherited) else { continue };
            let depth = depth + self.operation(value, run.lanes).latency;
            depths.insert(value, depth);
            if own.users.iter().any(|&user| flow.carrier(user) == Some(level)) {
                longest = longest.max(depth);
            } else if flow.function.writes(value)
                && values.iter().any(|&own| body.accesses_of(own).any(|own| self.is_recurrent(own)))
            {
                longest = longest.max(depth + self.target.costs.store_to_load_cycles);
            }
        }
        longest
    }

    fn is_counter(&self, phi: ValueId) -> bool {
        let forms = &self.body.forms;
        let home = forms.flow.home(phi).expect("a value of the loop");
        forms.flow.function.values[phi].ty.bits().is_some()
            && matches!(forms.evolution(phi, home).kind, crate::ir::ExprKind::Recurrence { .. })
    }

    /// The lanes that the host's own vectorizer is expected to give an innermost loop.
    fn host_lanes(&self, level: LoopId, values: &[ValueId]) -> f64 {
        let (body, flow) = (self.body, &self.body.forms.flow);
        let function = flow.function;
        let reorders = |phi: ValueId| {
            let Some([_, next]) = flow.ends(phi) else { return false };
            match function.values[next].kind {
                Kind::Pure { op: Op::Int(_) | Op::Sub | Op::And | Op::Or | Op::Xor, .. } => {
                    function.values[phi].users.len() == 1
                        && !function.values[next].users.iter().any(|&own| {
                            function.writes(own)
                                && flow.home(own).is_some_and(|home| flow.level(home) == level)
                        })
                }
                Kind::Load { .. } => true,
                Kind::Pure {
                    op:
                        Op::FloatAdd { reassociates }
                        | Op::FloatSub { reassociates }
                        | Op::FloatMulAdd { reassociates },
                    ..
                } => reassociates,
                _ => body.forms.host.is_loose(next),
            }
        };
        let hinders = |&value: &ValueId| {
            let is_scattered = |own: usize| {
                self.step(own).is_none_or(|step| step.abs() > 4 * body.accesses[own].bytes())
                    || self.is_recurrent(own)
            };
            match function.values[value].kind {
                Kind::Phi(_) => {
                    flow.carrier(value).is_some() && !self.is_counter(value) && !reorders(value)
                }
                Kind::SetsErrno { .. } | Kind::Fill | Kind::Copy { .. } => true,
                Kind::Pure { op: Op::Call { .. }, .. } => true,
                _ => body.accesses_of(value).any(is_scattered),
            }
        };
        let is_plain = function.loops[level].children.is_empty()
            && body.forms.exact_repeats(level, &mut Needs::new()).is_some()
            && !values.iter().any(hinders);
        let widest = values
            .iter()
            .flat_map(|&own| body.accesses_of(own))
            .map(|own| body.accesses[own].bytes())
            .max();
        match is_plain {
            true => (self.target.for_the_original().vector_bytes.min(HOST_VECTOR_BYTES)
                / widest.unwrap_or(4))
            .max(1) as f64,
            false => 1.0,
        }
    }

    /// How often the block runs in an iteration of its level.
    fn share(&self, node: Node, run: Run) -> f64 {
        let flow = &self.body.forms.flow;
        let above = std::iter::successors(Some(node), |own| flow.links[own].dominator);
        let forks = above.filter(|&own| self.body.variance.spread.narrows(flow, own)).count();
        if run.lanes > 1 { 1.0 } else { 0.5f64.powi(forks as i32) }
    }

    fn iteration(&self, level: LoopId, run: Run) -> Real {
        let (body, flow, costs) = (self.body, &self.body.forms.flow, &self.target.costs);
        let blocks = flow.targets.keys().copied().filter(|&block| flow.level(block) == level);
        let (mut values, mut cycles, mut divisions) = (Vec::new(), costs.iteration_cycles, 0.0);
        for block in blocks {
            let share = self.share(Node::Block(block), run);
            for &value in flow.function.blocks[block]
                .values
                .iter()
                .filter(|own| run.slice.values.contains(own))
            {
                let work = share * self.operation(value, run.lanes).cycles;
                match flow.function.values[value].kind {
                    Kind::Pure { op: Op::FloatDivide, .. }
                    | Kind::SetsErrno { square_root: true } => divisions += work,
                    _ => cycles += work,
                }
                values.push(value);
            }
            let splits = flow.test(block).is_some_and(|own| body.variance.varies(own));
            if splits
                && run.slice.branches.contains(&block)
                && !flow.latches(level).contains(&block)
            {
                cycles += share * costs.branch_cycles;
            }
        }
        // Loads, stores and arithmetic use different ports.
        let busy = (0.7 * cycles).max(divisions);
        let length = self.lengths[&level];
        let chain =
            if level == flow.root && run.lanes > 1 { 0.0 } else { self.chain(level, &values, run) };
        let exposed = (length * values.len() as f64 / WINDOW).min(1.0) * chain;
        let mut own = exposed.max(busy);
        if run.lanes == 1 && flow.function.loops[level].children.is_empty() {
            let lanes = self.host_lanes(level, &values);
            if lanes > 1.0 {
                own = own.min(
                    Real::from(busy / lanes) + Real::from(costs.vector_loop_entry_cycles) / length,
                );
            }
        }
        let inner =
            flow.function.loops[level].children.iter().filter(|own| run.slice.loops.contains(own));
        let whole = |&inner: &LoopId| {
            let spread = if run.lanes > 1 && body.variance.spread.loops.contains(&inner) {
                DIVERGENCE
            } else {
                1.0
            };
            let gain = self.inner_gains.get(&inner).filter(|_| run.is_original).unwrap_or(&1.0);
            (self.iteration(inner, run) * self.lengths[&inner] * spread + costs.loop_entry_cycles)
                * (self.share(Node::Loop(inner), run) / gain)
        };
        own + inner.map(whole).sum::<Real>()
    }

    pub fn scalar(&self, slice: &Slice, is_original: bool) -> Real {
        match slice.nodes.is_empty() {
            true => 0.0.into(),
            false => {
                self.iteration(self.body.forms.flow.root, Run { slice, lanes: 1, is_original })
            }
        }
    }

    /// The cycles of one full block.
    pub fn block(&self, split: &Split, lanes: u32) -> Real {
        let (body, each) = (self.body, f64::from(lanes));
        let mut cycles = self.iteration(
            body.forms.flow.root,
            Run { slice: &split.lanes, lanes, is_original: false },
        );
        let share = if split.guessed.is_empty() { 1.0 } else { WRONG_GUESSES };
        cycles += self.scalar(&split.serial, false) * each * share;
        for pack in self.packs.values() {
            cycles += self.lengths[&pack.along] * each;
        }
        if let Some(wave) = &body.wave {
            let ramps =
                Real::from((wave.skew as f64 * each).min(USUAL_LENGTH)) / self.lengths[&wave.inner];
            cycles += self.scalar(&split.lanes, false) * ramps.min(1.0) * each;
        }
        cycles
    }
}
