//! The cycles of the original loop and of its lanes, and the number of lanes that follows from them.

use super::flow::Node;
use super::forms::{Needs, factor};
use super::groups::Role;
use super::inspect::Pass;
use super::slice::Slice;
use super::split::Split;
use super::{Body, Bundle};
use crate::cost::{HIGHEST_RATE, RATE_WORK, Real, Routine, record, work_of};
use crate::int::{Atom, Poly};
use crate::ir::{IntOp, Kind, LoopId, Op, Type, ValueId};
use crate::refusal::{Cause, Result};
use crate::target::{Target, Work};
use std::collections::{BTreeMap, BTreeSet};

/// The iterations that a loop is taken to have: where the guard will know, and where data decides.
const USUAL_LENGTH: f64 = 100.0;
const UNKNOWN_LENGTH: f64 = 8.0;
const MOST_LENGTHS: usize = 4;
/// How much longer the slowest lane stays in a loop than the average one.
const DIVERGENCE: f64 = 1.5;
/// The share of the blocks whose lanes change a guessed state.
const WRONG_GUESSES: f64 = 0.3;
/// What several vectors at once have to gain over one, and the most operations that they may take.
const WIDER_GAIN: f64 = 1.15;
const WIDER_OPERATIONS: usize = 400;
/// A larger body is emitted only once.
const COPIED_OPERATIONS: usize = 150;
/// The instructions that a core looks ahead, and so overlaps with a short chain of latencies.
const WINDOW: f64 = 200.0;
/// The host's vectorizer rarely gains more than vectors of this size give.
const HOST_VECTOR_BYTES: i128 = 32;
/// A divider takes longer for each so many bytes.
const DIVIDER_BYTES: f64 = 18.0;

/// A loop over blocks of iterations. Each takes as many as it can of what the one before has left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub lanes: u32,
    /// Whether a block may have fewer iterations than lanes. The other lanes then repeat the first.
    pub is_partial: bool,
}

/// A load across rows that an outer loop repeats. Each block transposes it into a panel once.
pub struct Pack {
    pub along: LoopId,
    pub length: Poly,
    pub needs: Needs,
}

pub struct Estimate {
    pub stretches: Vec<Stretch>,
    pub packs: BTreeMap<ValueId, Pack>,
    /// By access.
    pub bundles: BTreeMap<usize, Bundle>,
    /// The inputs of the routine, and their product that stands for the work. The first is the root's.
    pub lengths: Vec<Poly>,
    pub work: Poly,
    pub cycles_per_work: f64,
    /// The cycles of one run of the original at the usual lengths, and how much faster the lanes are.
    pub cycles: f64,
    pub gain: f64,
    /// Gives the rates of both, and then which is better.
    pub routine: Routine,
    pub has_loose_results: bool,
}

struct Estimator<'e> {
    body: &'e Body<'e>,
    target: &'e Target,
    packs: &'e BTreeMap<ValueId, Pack>,
    bundles: &'e BTreeMap<usize, Bundle>,
    lengths: BTreeMap<LoopId, Real>,
    inner_gains: &'e BTreeMap<LoopId, f64>,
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

    fn scalar(&self, slice: &Slice, is_original: bool) -> Real {
        match slice.nodes.is_empty() {
            true => 0.0.into(),
            false => {
                self.iteration(self.body.forms.flow.root, Run { slice, lanes: 1, is_original })
            }
        }
    }

    /// The cycles of one full block.
    fn block(&self, split: &Split, lanes: u32) -> Real {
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

fn packs(body: &Body, split: &Split, target: &Target) -> BTreeMap<ValueId, Pack> {
    let (forms, flow) = (&body.forms, &body.forms.flow);
    let pack = |load: ValueId| {
        let position = body.accesses_of(load).start;
        let (access, mut needs) = (&body.accesses[position], Needs::new());
        let (along, stride) = (flow.level(access.block), body.strides[position].as_ref()?);
        let counters = [flow.root, along].map(|own| forms.counter(own));
        let is_other = |atom: &Atom| matches!(atom, Atom::Var(_)) && !counters.contains(atom);
        let length = forms.exact_repeats(along, &mut needs).filter(|own| !own.varies())? + 1;
        (target.hosted
            && body.role(position) == Role::Read
            && flow.around(access.block).count() > 2
            && stride.as_constant().is_none_or(|own| own.abs() > access.bytes())
            && !access.address().mentions(&is_other)
            && body.found_by_passes(super::inspect::polys(&needs).chain([&length])).is_empty()
            && flow.always_runs(access.block, along)
            && body.variance.spread.masks(flow, access.block).is_empty())
        .then_some((load, Pack { along, length, needs }))
    };
    split.lanes.loads(flow).filter_map(pack).collect()
}

/// The lanes of one vector of the widest data.
fn natural_lanes(body: &Body, split: &Split, target: &Target) -> u32 {
    let values = &body.forms.flow.function.values;
    let bytes = |&value: &ValueId| match (body.accesses_of(value).next(), values[value].ty) {
        (Some(own), _) => Some(body.accesses[own].bytes()),
        (_, ty @ (Type::Float { .. } | Type::Int(..=32))) => Some(ty.bytes()),
        _ => None,
    };
    let varying = split.lanes.values.iter().filter(|&&own| body.variance.varies(own));
    (target.vector_bytes / varying.filter_map(bytes).max().unwrap_or(8).max(2)) as u32
}

fn stretches(
    body: &Body,
    split: &Split,
    target: &Target,
    [wide, narrow]: [u32; 2],
) -> Vec<Stretch> {
    let is_contiguous = |own: usize| {
        body.strides[own].as_ref().and_then(Poly::as_constant).map(i128::abs)
            == Some(body.accesses[own].bytes())
    };
    let masked = split
        .lanes
        .values
        .iter()
        .flat_map(|&own| body.accesses_of(own))
        .filter(|&own| is_contiguous(own));
    let least_bytes = masked.map(|own| body.accesses[own].bytes()).min();
    let [full, partial] =
        [false, true].map(|is_partial| move |lanes| Stretch { lanes, is_partial });
    let has_masks = least_bytes
        .is_none_or(|bytes| target.has_masked_loads() && (bytes >= 4 || target.vector_bytes >= 64));
    let is_large = split.lanes.values.len() > COPIED_OPERATIONS;
    match () {
        () if body.wave.is_some() || !has_masks => vec![full(wide), full(1)],
        () if is_large => vec![partial(wide)],
        () if body.scratch_groups().next().is_some() => vec![full(wide), partial(wide)],
        () => vec![full(wide), partial(narrow)],
    }
}

pub fn estimate(
    body: &Body,
    split: &Split,
    passes: [&[Pass]; 2],
    rehearsal: &Slice,
    target: &Target,
    inner_gains: &BTreeMap<LoopId, f64>,
) -> Result<Estimate> {
    let (flow, costs, packs) = (&body.forms.flow, &target.costs, packs(body, split, target));
    // For each loop: the input that gives its length, or else a constant.
    let (mut inputs, mut lengths) = (Vec::<Poly>::new(), BTreeMap::new());
    let mut loops = flow.loops();
    loops[1..].sort_by_key(|&own| {
        std::cmp::Reverse(flow.around(flow.header(own)).count() + flow.function.height(own))
    });
    for own in loops {
        let length = body.forms.exact_repeats(own, &mut Needs::new()).map(|own| own + 1);
        let known = length.filter(|own| !own.varies() && body.found_by_passes([own]).is_empty());
        let alike = known.as_ref().and_then(|own| {
            inputs.iter().position(|other| other.without_constant() == own.without_constant())
        });
        let entry = match (known.as_ref().and_then(Poly::as_constant), known) {
            (Some(constant), _) => Err(constant.max(1) as f64),
            (_, Some(_)) if let Some(input) = alike => Ok(input),
            (_, Some(length)) if inputs.len() < MOST_LENGTHS => {
                inputs.push(length);
                Ok(inputs.len() - 1)
            }
            _ => Err(UNKNOWN_LENGTH),
        };
        lengths.insert(own, entry);
    }
    let natural = natural_lanes(body, split, target);
    // A wavefront apart, no block has fewer lanes.
    let mut bundles = body.bundles(&split.lanes, natural);
    let is_packed = |own: &usize| packs.contains_key(&body.accesses[*own].value);
    bundles.retain(|_, bundle| !bundle.iter().any(is_packed));
    let estimator = |input: &dyn Fn(usize) -> Real| {
        let lengths =
            lengths.iter().map(|(&own, entry)| (own, entry.map_or_else(Real::from, input)));
        Estimator {
            body,
            target,
            packs: &packs,
            bundles: &bundles,
            lengths: lengths.collect(),
            inner_gains,
        }
    };
    let usual = estimator(&|_| USUAL_LENGTH.into());
    let carried =
        |own: LoopId| flow.phis(flow.header(own)).filter(|own| body.variance.varies(*own)).count();
    let registers = flow.loops().into_iter().map(carried).max().unwrap_or(0) as i128 + 2;
    let rate = |lanes: u32| (usual.block(split, lanes) / f64::from(lanes)).typical();
    let mut wide = natural;
    for vectors in [2, 4] {
        let fits = vectors as usize * split.lanes.values.len() <= WIDER_OPERATIONS
            && i128::from(vectors) * registers <= target.vector_registers
            && f64::from(vectors * natural) <= usual.lengths[&flow.root].typical().min(64.0)
            && (vectors == 2 || body.scratch_groups().next().is_none());
        if fits && rate(vectors * natural) * WIDER_GAIN < rate(wide) {
            wide = vectors * natural;
        }
    }
    if body.wave.is_some() && natural >= 8 && rate(natural / 2) < rate(wide) * WIDER_GAIN {
        wide = natural / 2;
    }
    if natural < 2 {
        return Err(Cause::NotInLanes.into());
    }
    let stretches = stretches(body, split, target, [wide, natural]);
    let whole = body.forms.source_slice(flow.values.iter().map(|&own| super::Need::Value(own)));
    let cycles = |estimator: &Estimator| {
        let (length, last) = (estimator.lengths[&flow.root], stretches[stretches.len() - 1]);
        let original = estimator.scalar(&whole, true) * length;
        let pass = |own: &Pass| {
            estimator.scalar(&own.slice, false) * if own.is_whole { length } else { 1.0.into() }
        };
        let mut lanes = passes.iter().copied().flatten().map(pass).sum::<Real>()
            + estimator.scalar(rehearsal, false);
        if !rehearsal.nodes.is_empty() {
            lanes += estimator.scalar(&whole, false) * 0.5 + costs.allocation_cycles;
        }
        let (full, rest) = (
            estimator.block(split, wide),
            if last.is_partial {
                estimator.block(split, last.lanes)
            } else {
                estimator.scalar(&whole, false)
            },
        );
        // On average, half a block is left over.
        let left = length.min(f64::from(wide) / 2.0);
        let blocks = (left / f64::from(last.lanes)).max(1.0);
        lanes += length.if_less(
            f64::from(wide),
            || rest * (length / f64::from(last.lanes)).max(1.0),
            || full * (length - left) / f64::from(wide) + rest * blocks,
        );
        [original, lanes + costs.choice_cycles + 2.0 * body.pairs.len() as f64]
    };
    let nest = |inner: LoopId| flow.around(flow.header(inner)).map(|own| lengths[&own]);
    let runs =
        |inner: LoopId| nest(inner).map(|own| own.err().unwrap_or(USUAL_LENGTH)).product::<f64>();
    let busiest =
        flow.loops().into_iter().max_by(|&a, &b| runs(a).total_cmp(&runs(b))).expect("the root");
    let factors: Vec<_> = nest(busiest).filter_map(|own| own.ok()).collect();
    // Constant lengths count as work too, or the rates would pass their range.
    let constant =
        nest(busiest).filter_map(|own| own.err()).product::<f64>().min(f64::from(u32::MAX));
    let has_loose_results = flow.values.iter().any(|&own| body.forms.host.is_loose(own));
    let formula = record(|| {
        let input = |index: usize| Real::input(index, USUAL_LENGTH, [1.0, f64::from(u32::MAX)]);
        let work = factors.iter().map(|&own| input(own)).product::<Real>() * constant;
        let [original, lanes] = cycles(&estimator(&input))
            .map(|own| (own / work * RATE_WORK as f64).max(1.0).min(HIGHEST_RATE as f64));
        let better = (lanes * crate::cost::trusted_gain(has_loose_results)).if_less(
            original,
            || 1.0.into(),
            || 0.0.into(),
        );
        vec![original, lanes, better]
    });
    let [original, lanes] = cycles(&usual).map(Real::typical);

    log::debug!("{:?}: {original:.0} cycles, {lanes:.0} in {stretches:?}", flow.root);
    Ok(Estimate {
        routine: Routine::new(&formula, inputs.len()),
        work: factors
            .iter()
            .fold(Poly::from(constant as i128), |all, &own| all * Poly::var(own as u32)),
        cycles_per_work: original / USUAL_LENGTH.powi(factors.len() as i32) / constant,
        cycles: original,
        gain: original / lanes,
        lengths: inputs,
        stretches,
        packs,
        bundles,
        has_loose_results,
    })
}
