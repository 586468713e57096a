//! One loop in vector lanes, whatever its body holds. It needs no affine model and no scheduler.
//!
//! `docs/lanes.md` describes the forms that it takes.

mod access;
mod apart;
mod bounds;
mod bundles;
mod cost;
mod estimate;
mod flow;
mod forms;
mod groups;
mod inspect;
mod slice;
mod split;
mod steady;
mod variance;
mod wave;

pub use access::{Access, Hull};
pub use bundles::Bundle;
pub use estimate::{Estimate, Pack, Stretch};
pub use flow::{Flow, Node, bottom_test};
pub use forms::{Forms, Needs, Parameter, Symbol, atoms};
pub use groups::{Group, Role};
pub use inspect::{Inspection, Pass};
pub use slice::{Need, Rules, Slice};
pub use split::{Split, State};
pub use variance::{Spread, Variance};
pub use wave::{Forward, Wave, share_bytes};

use crate::int::Poly;
use crate::ir::{Function, Host, Kind, LoopId, Type, ValueId};
use crate::refusal::{Cause, Result, at_most};
use crate::target::Target;
use inspect::polys;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Each pair is a test in the guard.
const MOST_PAIRS: usize = 400;

/// What is known about a loop's body.
pub struct Body<'a> {
    pub forms: Forms<'a>,
    /// The root's iterations.
    pub length: Poly,
    /// What the guard has to show for that.
    pub needs: Needs,
    pub accesses: Vec<Access>,
    positions: BTreeMap<ValueId, Range<usize>>,
    pub groups: Vec<Group>,
    pub group_of: Vec<usize>,
    /// For each access, the bytes from one lane to the next.
    pub strides: Vec<Option<Poly>>,
    pub variance: Variance,
    pub wave: Option<Wave>,
    /// The values that are used behind the loop.
    pub results: BTreeSet<ValueId>,
    /// The groups whose hulls the guard holds against each other.
    pub pairs: Vec<[usize; 2]>,
}

pub struct Plan<'a> {
    pub body: Body<'a>,
    pub split: Split,
    pub inspection: Inspection,
    /// Runs the addresses of the scratch arrays, for the guard to see which cells are written first.
    pub rehearsal: Slice,
    pub estimate: Estimate,
}

/// Whether a vector can hold values of the type.
pub fn fits_lanes(ty: Type) -> bool {
    ty.packs_into_vectors() || ty == Type::Pointer
}

fn results(flow: &Flow) -> BTreeSet<ValueId> {
    let function = flow.function;
    let (mut after, mut pending) = (BTreeSet::new(), vec![flow.exit]);
    while let Some(block) = pending.pop() {
        if block != flow.header(flow.root) && after.insert(block) {
            pending.extend(&function.blocks[block].successors);
        }
    }
    let is_used = |&value: &ValueId| {
        function.values[value].users.iter().map(|&user| &function.values[user]).any(|user| {
            let Some((home, _)) =
                user.home.filter(|(home, _)| !function.contains(flow.root, *home))
            else {
                return false;
            };
            let Kind::Phi(blocks) = &user.kind else { return after.contains(&home) };
            let mut ways = blocks.iter().zip(&user.operands).filter(|(_, own)| **own == value);
            ways.any(|(from, _)| *from == flow.latch || after.contains(from))
        })
    };
    flow.values.iter().copied().filter(is_used).collect()
}

impl<'a> Body<'a> {
    /// With `inner`, the rows of the root run along a wavefront.
    fn new(
        flow: Flow<'a>,
        host: &'a dyn Host,
        inner: Option<LoopId>,
        wanted: &BTreeSet<ValueId>,
    ) -> Result<Self> {
        let (root, results, mut needs) = (flow.root, &results(&flow) | wanted, Needs::new());
        let forms = Forms::new(flow, host);
        let repeats = forms.exact_repeats(root, &mut needs).filter(|own| !own.varies());
        let (length, accesses) = (repeats.ok_or(Cause::NoBound)? + 1, access::accesses(&forms)?);
        let mut variance = Variance::new(&forms, &accesses, vec![(root, 1)]);
        let mut groups = groups::groups(&forms, &accesses, &variance);
        let wave = inner.map(|inner| Wave::new(&forms, &accesses, &mut groups, inner));
        let wave = wave.map(|own| own.ok_or(Cause::NotInLanes)).transpose()?;
        if let Some(wave) = &wave {
            variance = Variance::new(&forms, &accesses, vec![(root, 1), (wave.inner, -wave.skew)]);
        }
        let (mut positions, mut group_of) = (BTreeMap::new(), vec![0; accesses.len()]);
        for (position, access) in accesses.iter().enumerate() {
            positions.entry(access.value).or_insert(position..position).end = position + 1;
        }
        for (index, group) in groups.iter().enumerate() {
            group.members.iter().for_each(|&own| group_of[own] = index);
        }
        let strides = accesses.iter().map(|own| variance.stride(&forms, own)).collect();
        let pairs = Vec::new();
        Ok(Self {
            forms,
            length,
            needs,
            accesses,
            positions,
            groups,
            group_of,
            strides,
            variance,
            wave,
            results,
            pairs,
        })
    }

    /// The positions of an instruction's accesses; for a copy, the read comes first.
    pub fn accesses_of(&self, value: ValueId) -> Range<usize> {
        self.positions.get(&value).cloned().unwrap_or(0..0)
    }

    pub fn role(&self, access: usize) -> Role {
        self.groups[self.group_of[access]].role
    }

    pub fn has_lanes(&self, value: ValueId) -> bool {
        let ty = self.forms.flow.function.values[value].ty;
        fits_lanes(ty) || ty == Type::BOOL
    }

    pub fn name(&self, group: usize) -> String {
        let base = self.accesses[self.groups[group].members[0]].base;
        self.forms.host.name(base).unwrap_or_else(|| format!("v{}", base.index()))
    }

    /// A base that changes in the loop is a different pointer in each iteration, which LLVM's answer
    /// does not allow for.
    pub fn are_distinct(&self, a: &Access, b: &Access) -> bool {
        let is_outside = |own: &Access| self.forms.flow.home(own.base).is_none();
        is_outside(a) && is_outside(b) && self.forms.host.distinct_objects(a.base, b.base)
    }

    /// The serial part keeps its own order, so only what the lanes touch has to lie apart.
    fn find_pairs(&mut self, split: &Split) -> Result<()> {
        let is_moved = |group: &Group| {
            group
                .members
                .iter()
                .map(|&own| self.accesses[own].value)
                .any(|own| group.role == Role::Read || split.lanes.values.contains(&own))
        };
        let moved: Vec<_> = self.groups.iter().map(is_moved).collect();
        for (a, first) in self.groups.iter().enumerate() {
            for (b, second) in self.groups.iter().enumerate().skip(a + 1) {
                let [one, other] = [first, second].map(|own| &self.accesses[own.members[0]]);
                let is_written = first.role != Role::Read || second.role != Role::Read;
                if !(is_written && (moved[a] || moved[b])) || self.are_distinct(one, other) {
                    continue;
                }
                match first.hull.as_ref().zip(second.hull.as_ref()) {
                    Some((first, second)) if first.apart_from(second).as_bool() != Some(false) => {
                        self.pairs.push([a, b])
                    }
                    _ => return Err(Cause::MayOverlap(self.name(a), self.name(b)).at(other.value)),
                }
            }
        }
        at_most(MOST_PAIRS, self.pairs.len(), "pairs of arrays that may overlap")
    }

    pub fn scratch_groups(&self) -> impl Iterator<Item = (usize, &Group)> {
        self.groups.iter().enumerate().filter(|(_, own)| matches!(own.role, Role::Scratch { .. }))
    }

    /// Branches that differ between lanes take all their ways, so nothing behind them may fault.
    fn rehearsal(&self, split: &Split) -> Result<Slice> {
        let flow = &self.forms.flow;
        let members = self
            .scratch_groups()
            .flat_map(|(_, group)| &group.members)
            .map(|&own| &self.accesses[own]);
        let roots = members.filter(|own| split.lanes.values.contains(&own.value)).flat_map(|own| {
            own.leaves(&self.forms)
                .into_iter()
                .map(Need::Value)
                .chain([Need::Node(Node::Block(own.block))])
        });
        let rules = Rules {
            operands: &|value| self.lane_operands(value),
            is_given: &|value| self.forms.fixed(value).is_some() && self.forms.is_hoistable(value),
            is_ignored: &|block| flow.test(block).is_some_and(|test| self.variance.varies(test)),
            counters: &self.forms.counters,
        };
        let slice = Slice::new(flow, &rules, roots);
        let is_unsafe = |&&value: &&ValueId| {
            let is_masked = || {
                flow.home(value)
                    .is_some_and(|home| !self.variance.spread.masks(flow, home).is_empty())
            };
            self.variance.varies(value)
                || match flow.function.values[value].kind {
                    Kind::Phi(_) | Kind::Pure { speculatable: true, .. } => false,
                    Kind::Load { .. } | Kind::Pure { .. } => is_masked(),
                    _ => true,
                }
        };
        match slice.values.iter().find(is_unsafe) {
            Some(&value) => Err(Cause::NotInLanes.at(value)),
            None if slice.loops.is_disjoint(&self.variance.spread.loops) => Ok(slice),
            None => Err(Cause::NotInLanes.into()),
        }
    }

    /// The accesses that the new code makes at addresses of its own making.
    pub fn formed<'s>(&'s self, split: &'s Split) -> impl Iterator<Item = &'s Access> {
        let positions = split.lanes.values.iter().flat_map(|&own| self.accesses_of(own));
        positions.filter(|&own| self.strides[own].is_some()).map(|own| &self.accesses[own])
    }

    /// The groups whose hulls the guard needs.
    pub fn bounded(&self, split: &Split) -> BTreeSet<usize> {
        let function = self.forms.flow.function;
        let sets_errno =
            |own: &ValueId| matches!(function.values[*own].kind, Kind::SetsErrno { .. });
        let all = split.lanes.values.iter().chain(&split.serial.values).any(sets_errno);
        let may_be_errno = (0..self.groups.len()).filter(|&own| all && self.may_be_errno(own));
        self.pairs
            .iter()
            .flatten()
            .copied()
            .chain(self.scratch_groups().map(|(own, _)| own))
            .chain(may_be_errno)
            .collect()
    }

    pub fn may_be_errno(&self, group: usize) -> bool {
        self.groups[group]
            .members
            .iter()
            .any(|&own| matches!(self.accesses[own].ty, Type::Int(..=32)))
    }

    fn finish(mut self, target: &Target, inner_gains: &BTreeMap<LoopId, f64>) -> Result<Plan<'a>> {
        let split = self.split();
        let function = self.forms.flow.function;
        let is_odd = |&&own: &&ValueId| {
            self.variance.varies(own) && !function.writes(own) && !self.has_lanes(own)
        };
        if let Some(&value) = split.lanes.values.iter().find(is_odd) {
            return Err(Cause::UnusualType.at(value));
        }
        let is_idle = !split
            .lanes
            .values
            .iter()
            .any(|&own| self.variance.varies(own) && !self.forms.counters.contains(&own));
        let is_tangled =
            split.guessed.is_empty() && !split.lanes.values.is_disjoint(&split.serial_values);
        // A front may run along the very line on which an array's cell stays the same.
        let collides = |(position, access): (usize, &Access)| {
            access.writes
                && self
                    .wave
                    .as_ref()
                    .is_some_and(|own| own.inner == self.forms.flow.level(access.block))
                && matches!(self.role(position), Role::Own | Role::Wave)
                && self.strides[position].as_ref().is_some_and(Poly::is_zero)
        };
        if is_idle
            || is_tangled
            || self.accesses.iter().enumerate().any(collides)
            || (self.wave.is_some() && !self.groups.iter().any(|own| own.role == Role::Wave))
        {
            return Err(Cause::NotInLanes.into());
        }
        self.find_pairs(&split)?;
        let mut used: Vec<&Poly> = polys(&self.needs).chain([&self.length]).collect();
        for group in self.bounded(&split) {
            let hull = self.groups[group]
                .hull
                .as_ref()
                .ok_or_else(|| Cause::MayBeErrno(self.name(group)))?;
            used.extend(polys(&hull.needs).chain(&hull.ends));
        }
        used.extend(
            self.groups
                .iter()
                .filter(|own| own.role != Role::Serial)
                .flat_map(|own| polys(&own.needs)),
        );
        used.extend(
            self.formed(&split).flat_map(|own| polys(&own.needs).chain([&own.origin, &own.offset])),
        );
        used.extend(self.wave.iter().flat_map(|own| polys(&own.needs).chain([&own.columns])));
        let counts = self.formed(&split).filter_map(|own| match self.forms.symbol(own.sweep?) {
            Symbol::Sweep(count) => Some(count),
            _ => None,
        });
        let counts: Vec<_> = counts.collect();
        let inspection = self.inspection(&self.found_by_passes(used.into_iter().chain(&counts)))?;
        let rehearsal = self.rehearsal(&split)?;
        let estimate = estimate::estimate(
            &self,
            &split,
            [&inspection.early, &inspection.late],
            &rehearsal,
            target,
            inner_gains,
        )?;
        Ok(Plan { body: self, split, inspection, rehearsal, estimate })
    }
}

/// The better of plain lanes and a wavefront for the loop `root`. `inner_gains` says how much faster
/// other plans make the loops inside it.
pub fn plan<'a>(
    function: &'a Function,
    host: &'a dyn Host,
    target: &Target,
    root: LoopId,
    wanted: &BTreeSet<ValueId>,
    inner_gains: &BTreeMap<LoopId, f64>,
) -> Result<Plan<'a>> {
    let flow = Flow::new(function, root, &[])?;
    let inner = wave::inner_loop(&flow);
    let plain = Body::new(flow, host, None, wanted)?.finish(target, inner_gains);
    let is_settled =
        plain.as_ref().is_ok_and(|own| own.body.groups.iter().all(|own| own.role != Role::Serial));
    let skewed = inner.filter(|_| !is_settled).and_then(|(inner, bypasses)| {
        let flow = Flow::new(function, root, &bypasses).ok()?;
        let planned = Body::new(flow, host, Some(inner), wanted)
            .and_then(|own| own.finish(target, inner_gains));
        planned.inspect_err(|refusal| log::debug!("no wavefront: {}", refusal.cause)).ok()
    });
    match (plain, skewed) {
        (Ok(plain), Some(skewed)) if plain.estimate.gain >= skewed.estimate.gain => Ok(plain),
        (plain, skewed) => skewed.map_or(plain, Ok),
    }
}
