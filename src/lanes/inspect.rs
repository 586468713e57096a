//! What the guard runs of the loop ahead of time: *passes* over slices that write nothing.
//!
//! A pass finds the values of loaded sizes and the extremes of loaded subscripts, and shows that the
//! edges which the new code lacks are not taken. It must never act on a value that the loop would have
//! overwritten. So the *early* passes, which the hulls of the writes wait for, use only loads that no
//! write can have fed. The later ones hold the address of any other load against those hulls.

use super::Body;
use super::flow::Node;
use super::forms::{Needs, Parameter, atoms};
use super::groups::Role;
use super::slice::{Need, Slice};
use crate::int::Poly;
use crate::ir::{BlockId, ValueId};
use crate::refusal::{Cause, Result};
use std::collections::{BTreeMap, BTreeSet};

pub struct Pass {
    /// Whether it runs all iterations of the root, or just the first.
    pub is_whole: bool,
    pub slice: Slice,
    /// The parameters that it finds, by the value that gives them.
    pub finds: BTreeMap<ValueId, Vec<u32>>,
    pub checks: BTreeSet<BlockId>,
    /// The loads to hold against the hulls of these groups.
    pub suspects: BTreeMap<ValueId, BTreeSet<usize>>,
}

#[derive(Default)]
pub struct Inspection {
    pub early: Vec<Pass>,
    pub late: Vec<Pass>,
}

pub fn polys(needs: &Needs) -> impl Iterator<Item = &Poly> {
    needs.iter().flat_map(|need| need.polys())
}

impl Body<'_> {
    /// The parameters behind the polynomials that only a pass can find.
    pub fn found_by_passes<'p>(&self, polys: impl IntoIterator<Item = &'p Poly>) -> BTreeSet<u32> {
        let (forms, mut found) = (&self.forms, BTreeSet::new());
        for index in polys.into_iter().flat_map(|poly| atoms(poly, false)).collect::<BTreeSet<_>>()
        {
            match forms.parameter(index) {
                Parameter::Fixed(value) if forms.is_hoistable(value) => {}
                Parameter::Fixed(_) | Parameter::Extreme { .. } => _ = found.insert(index),
                Parameter::Derived(expr) => {
                    let leaves =
                        expr.values().into_iter().map(|own| forms.intern(Parameter::Fixed(own)));
                    found.extend(self.found_by_passes(&Vec::from_iter(leaves)));
                }
                Parameter::Divisor(all) => found.extend(self.found_by_passes(&all)),
                Parameter::Iteration(_) => {}
            }
        }
        found
    }

    fn behind_hull(&self, group: usize) -> BTreeSet<u32> {
        let hull = self.groups[group].hull.iter();
        self.found_by_passes(hull.flat_map(|hull| polys(&hull.needs).chain(&hull.ends)))
    }

    fn is_uniform(&self, slice: &Slice) -> bool {
        slice.values.is_disjoint(&self.forms.counters)
    }

    fn check_needs(&self, block: BlockId) -> impl Iterator<Item = Need> {
        self.forms
            .flow
            .test(block)
            .map(Need::Value)
            .into_iter()
            .chain([Need::Node(Node::Block(block))])
    }

    /// Whether one iteration can run the first block before the second.
    fn may_precede(&self, first: BlockId, second: BlockId) -> bool {
        let flow = &self.forms.flow;
        first < second
            || flow.around(first).any(|own| own != flow.root && flow.function.contains(own, second))
    }

    /// The groups with a write that may have changed what the load gets.
    fn feeders(&self, load: ValueId, is_whole: bool) -> BTreeSet<usize> {
        let (host, values) = (self.forms.host, &self.forms.flow.function.values);
        let read = &self.accesses[self.accesses_of(load).start];
        let feeds = |&position: &usize| {
            let write = &self.accesses[position];
            let is_earlier = values[write.value].home < values[load].home
                || self.may_precede(write.block, read.block);
            write.writes
                && (is_whole || is_earlier)
                && !self.are_distinct(write, read)
                && !host.never_feeds(write.value, load)
        };
        (0..self.accesses.len()).filter(feeds).map(|own| self.group_of[own]).collect()
    }

    /// A pass for the first iteration and one for all, as far as they have anything to do.
    fn passes(&self, parameters: &BTreeSet<u32>, is_late: bool) -> Result<Vec<Pass>> {
        let (forms, flow) = (&self.forms, &self.forms.flow);
        let mut finds = [BTreeMap::<_, Vec<_>>::new(), BTreeMap::new()];
        for &index in parameters {
            let sources = match forms.parameter(index) {
                Parameter::Fixed(first) => forms.copies(first),
                Parameter::Extreme { leaf, .. } => vec![leaf],
                _ => unreachable!("no pass finds it"),
            };
            let is_whole =
                !self.is_uniform(&forms.source_slice(sources.iter().map(|&own| Need::Value(own))));
            sources
                .into_iter()
                .for_each(|own| finds[usize::from(is_whole)].entry(own).or_default().push(index));
        }
        let checks = flow.checks().into_iter();
        let checks: Vec<_> = checks
            .map(|own| (own, !self.is_uniform(&forms.source_slice(self.check_needs(own)))))
            .collect();
        let mut passes = Vec::new();
        for (is_whole, finds) in [false, true].into_iter().zip(finds) {
            let is_due = |&(_, varies): &(BlockId, bool)| is_late && varies == is_whole;
            if finds.is_empty() && !checks.iter().any(is_due) {
                continue;
            }
            // A check may be all that keeps a later load from faulting.
            let dues = checks.iter().filter(|own| is_due(own)).map(|&(block, _)| block);
            let places: Vec<_> =
                finds.keys().filter_map(|&own| flow.home(own)).chain(dues).collect();
            let is_needed = |own: &&(BlockId, bool)| {
                is_due(own)
                    || (is_whole && !is_late)
                    || (!is_whole && places.iter().any(|&place| self.may_precede(own.0, place)))
            };
            let checks: BTreeSet<_> =
                checks.iter().filter(is_needed).map(|&(block, _)| block).collect();
            let roots = checks.iter().flat_map(|&own| self.check_needs(own));
            let slice = forms.source_slice(roots.chain(finds.keys().map(|&own| Need::Value(own))));
            let is_read =
                |load: ValueId| self.accesses_of(load).all(|own| self.role(own) == Role::Read);
            if !(forms.can_run_ahead(&slice) && slice.loads(flow).all(is_read)) {
                let culprit = checks.first().map(|&block| flow.function.terminator(block));
                return Err(Cause::LeftOnData.at(culprit.unwrap_or(flow.values[0])));
            }
            let is_used = |&load: &ValueId| {
                let users = flow.function.values[load].users.iter();
                users.filter_map(|&own| Some((own, flow.home(own)?))).any(|(user, home)| {
                    slice.values.contains(&user)
                        || (user == flow.function.terminator(home)
                            && (slice.branches.contains(&home) || checks.contains(&home)))
                })
            };
            let suspects =
                slice.loads(flow).filter(is_used).map(|own| (own, self.feeders(own, is_whole)));
            let suspects: BTreeMap<_, _> =
                suspects.filter(|(_, groups)| !groups.is_empty()).collect();
            let is_bounded = |groups: &BTreeSet<usize>| {
                groups.iter().all(|&own| self.groups[own].hull.is_some())
            };
            if let Some((&load, _)) =
                suspects.iter().find(|(_, groups)| !(is_late && is_bounded(groups)))
            {
                return Err(Cause::LoadOnData.at(load));
            }
            passes.push(Pass { is_whole, slice, finds, checks, suspects });
        }
        Ok(passes)
    }

    /// The passes that find the parameters in `wanted`.
    pub(super) fn inspection(&self, wanted: &BTreeSet<u32>) -> Result<Inspection> {
        let suspects =
            self.passes(wanted, true)?.into_iter().flat_map(|own| own.suspects.into_values());
        let mut early: BTreeSet<_> =
            suspects.flatten().flat_map(|own| self.behind_hull(own)).collect();
        loop {
            let passes = self.passes(&early, false)?;
            // The hulls hold only if nothing overwrites what the early passes have read.
            let loads = passes.iter().flat_map(|pass| pass.slice.loads(&self.forms.flow));
            let read: BTreeSet<_> =
                loads.flat_map(|own| self.accesses_of(own)).map(|own| self.group_of[own]).collect();
            let pairs = self.pairs.iter().filter(|pair| pair.iter().any(|own| read.contains(own)));
            let further: BTreeSet<_> =
                pairs.flatten().flat_map(|&own| self.behind_hull(own)).collect();
            if further.is_subset(&early) {
                return Ok(Inspection {
                    early: passes,
                    late: self.passes(&(wanted - &early), true)?,
                });
            }
            early.extend(further);
        }
    }
}
