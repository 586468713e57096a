//! The two parts of a body: what runs in lanes, and the *serial part*, which follows for one lane
//! after the other. No value and no cell passes from the serial part to the lanes.

use super::Body;
use super::flow::Node;
use super::groups::Role;
use super::slice::{Need, Rules, Slice};
use super::variance::Spread;
use crate::ir::{IntOp, Kind, Op, ValueId};
use std::collections::{BTreeMap, BTreeSet};

/// A value that the serial part carries from one iteration to the next.
#[derive(Clone, Copy)]
pub struct State {
    pub phi: ValueId,
    /// Its PHI in the inner loop of a wavefront, or else the same.
    pub running: ValueId,
    pub next: ValueId,
}

pub struct Split {
    pub serial_values: BTreeSet<ValueId>,
    pub lanes: Slice,
    /// Its given values are those that the lanes hand over.
    pub serial: Slice,
    /// If not empty, the lanes try whether they leave these as they are, and then skip the serial part.
    pub guessed: Vec<State>,
    /// Each row of a wavefront has its own of these, and they are joined with the operation.
    pub reductions: Vec<(State, IntOp)>,
}

impl Body<'_> {
    fn carried(&self) -> Vec<ValueId> {
        let flow = &self.forms.flow;
        flow.phis(flow.header(flow.root)).filter(|phi| !self.forms.counters.contains(phi)).collect()
    }

    /// The value behind any PHIs that have only one.
    pub fn copied(&self, mut value: ValueId) -> ValueId {
        let flow = &self.forms.flow;
        while let ([(_, only)], None) = (&flow.incoming(value)[..], flow.carrier(value)) {
            value = *only;
        }
        value
    }

    fn state(&self, phi: ValueId) -> Option<State> {
        let flow = &self.forms.flow;
        let next = self.copied(flow.ends(phi)?[1]);
        let Some(wave) = &self.wave else { return Some(State { phi, running: phi, next }) };
        let passes = |&own: &ValueId| flow.ends(own) == Some([phi, next]);
        Some(State { phi, running: flow.phis(flow.header(wave.inner)).find(passes)?, next })
    }

    /// The operation, if the state only ever takes in other values, and any order gives the same.
    fn reduction(&self, phi: ValueId) -> Option<(State, IntOp)> {
        let (flow, state) = (&self.forms.flow, self.state(phi).filter(|_| self.wave.is_some())?);
        let values = &flow.function.values;
        let Kind::Pure { op: Op::Int(op @ (IntOp::Min { .. } | IntOp::Max { .. })), .. } =
            values[state.next].kind
        else {
            return None;
        };
        let feeds_only = |value: ValueId, allowed: &dyn Fn(ValueId) -> bool| {
            values[value].users.iter().all(|&user| flow.home(user).is_none() || allowed(user))
        };
        let is_copy =
            |own: ValueId| own == phi || own == state.running || self.copied(own) == state.next;
        let mut copies = flow.values.iter().copied().filter(|&own| self.copied(own) == state.next);
        (values[state.running].users == [state.next]
            && !self.results.contains(&phi)
            && feeds_only(phi, &|user| user == state.running || self.copied(user) == state.next)
            && copies.all(|own| feeds_only(own, &is_copy)))
        .then_some((state, op))
    }

    /// The values of the loop that an instruction needs in the lanes.
    pub fn lane_operands(&self, value: ValueId) -> Vec<ValueId> {
        let own = &self.forms.flow.function.values[value];
        let data = match own.kind {
            Kind::Load { .. } | Kind::Copy { .. } => None,
            Kind::Store { .. } => Some(own.operands[0]),
            Kind::Fill => Some(own.operands[1]),
            _ => return own.operands.clone(),
        };
        let address = |position: usize| match self.strides[position] {
            Some(_) => self.accesses[position].leaves(&self.forms),
            None => vec![self.accesses[position].pointer],
        };
        self.accesses_of(value).flat_map(address).chain(data).collect()
    }

    pub fn has_effect(&self, value: ValueId) -> bool {
        let function = self.forms.flow.function;
        function.writes(value) || matches!(function.values[value].kind, Kind::SetsErrno { .. })
    }

    /// What depends on the `seeds` and on the serial groups.
    fn closure(&self, seeds: &BTreeSet<ValueId>) -> Spread {
        let flow = &self.forms.flow;
        let follows = |spread: &Spread, value: ValueId| {
            let own = &flow.function.values[value];
            let has = |own: &ValueId| spread.values.contains(own);
            seeds.contains(&value)
                || self.accesses_of(value).any(|own| self.role(own) == Role::Serial)
                || match own.kind {
                    Kind::Phi(_) => flow.incoming(value).iter().any(|(_, own)| has(own)),
                    _ => own.operands.iter().any(has),
                }
                || (!spread.joins.is_empty() || !spread.loops.is_empty())
                    && flow.home(value).is_some_and(|home| !spread.masks(flow, home).is_empty())
        };
        Spread::new(flow, None, &follows)
    }

    /// Whether the serial part takes the value from the lanes, rather than computing it again.
    fn is_handed_over(
        &self,
        value: ValueId,
        serial: &BTreeSet<ValueId>,
        rerun: &BTreeSet<crate::ir::LoopId>,
    ) -> bool {
        let flow = &self.forms.flow;
        let (own, home) =
            (&flow.function.values[value], flow.home(value).expect("a value of the loop"));
        // A buffer has one cell for each lane, and in a wavefront for each column too.
        let has_cell = self.wave.is_some() || !flow.around(home).any(|own| rerun.contains(&own));
        let is_counted = || {
            own.ty.bits().is_some()
                && self.forms.evolution(value, home).values().iter().all(|&leaf| {
                    flow.home(leaf).is_none()
                        || (leaf != value && own.ty == crate::ir::Type::Pointer)
                })
        };
        let is_cheap = match own.kind {
            Kind::Load { .. } => self
                .accesses_of(value)
                .all(|own| self.role(own) == Role::Read && self.strides[own].is_some()),
            Kind::Pure { op: Op::Compare(_), .. } => true,
            _ => is_counted(),
        };
        !serial.contains(&value) && has_cell && self.variance.varies(value) && !is_cheap
    }

    fn serial_slice(&self, serial: &BTreeSet<ValueId>) -> Slice {
        let flow = &self.forms.flow;
        let carried = self.carried();
        let roots = serial.iter().filter(|&&own| {
            self.has_effect(own) || self.results.contains(&own) || carried.contains(&own)
        });
        let operands = |value: ValueId| flow.function.values[value].operands.clone();
        let mut rerun = BTreeSet::new();
        loop {
            let rules = Rules {
                operands: &operands,
                is_given: &|value| self.is_handed_over(value, serial, &rerun),
                is_ignored: &|_| false,
                counters: &self.forms.counters,
            };
            let slice = Slice::new(flow, &rules, roots.clone().map(|&own| Need::Value(own)));
            if slice.loops.is_subset(&rerun) {
                return slice;
            }
            rerun.extend(slice.loops);
        }
    }

    /// The states, if all that the serial part does is to choose between them and other values.
    fn guessable(&self, serial: &BTreeSet<ValueId>, slice: &Slice) -> Option<Vec<State>> {
        let flow = &self.forms.flow;
        let carried = self.carried().into_iter().filter(|phi| serial.contains(phi));
        let states = carried.map(|phi| self.state(phi)).collect::<Option<Vec<_>>>()?;
        let is_state =
            |value: ValueId| states.iter().any(|own| own.phi == value || own.running == value);
        let is_harmless = |&value: &ValueId| match flow.function.values[value].kind {
            Kind::Phi(_) => flow.carrier(value).is_none() || is_state(value),
            Kind::Pure { op, speculatable, widens } => {
                speculatable && widens && self.has_lanes(value) && !op.is_real_arithmetic()
            }
            _ => false,
        };
        let is_choice = |state: &State| {
            let level = self.wave.as_ref().map_or(flow.root, |wave| wave.inner);
            flow.home(state.next).is_some_and(|home| flow.level(home) == level)
                && self.has_lanes(state.next)
                && !matches!(
                    flow.function.values[state.next].kind,
                    Kind::Pure { op: Op::Int(IntOp::Add | IntOp::Mul) | Op::Sub | Op::Xor, .. }
                )
        };
        let is_final = |result: &ValueId| states.iter().any(|own| own.next == self.copied(*result));
        (slice.values.intersection(serial).all(is_harmless)
            && states.iter().all(is_choice)
            && self.results.iter().filter(|own| serial.contains(own)).all(is_final))
        .then_some(states)
    }

    /// Makes each group serial that the serial part has to write, or to read after the lanes wrote it.
    pub(super) fn split(&mut self) -> Split {
        let reductions: Vec<_> =
            self.carried().into_iter().filter_map(|phi| self.reduction(phi)).collect();
        let function = self.forms.flow.function;
        let mut seeds: BTreeSet<_> = self.carried().into_iter().collect();
        reductions.iter().for_each(|(state, _)| _ = seeds.remove(&state.phi));
        // The last call decides what errno is, unless all can only set it to the same.
        let calls = self.forms.flow.values.iter().copied();
        let calls: BTreeMap<_, _> = calls
            .filter_map(|own| match function.values[own].kind {
                Kind::SetsErrno { square_root } => Some((own, square_root)),
                _ => None,
            })
            .collect();
        seeds.extend(calls.keys().filter(|_| calls.values().any(|is_root| !is_root)));
        let is_odd = |&own: &usize| {
            let access = &self.accesses[own];
            !super::fits_lanes(access.ty) && (access.writes || self.variance.varies(access.value))
                || (access.sweep.is_some() && self.strides[own].is_none())
        };
        seeds.extend((0..self.accesses.len()).filter(is_odd).map(|own| self.accesses[own].value));
        let (serial_values, serial) = loop {
            let spread = self.closure(&seeds).values;
            if calls.keys().any(|own| spread.contains(own) && seeds.insert(*own)) {
                seeds.extend(calls.keys());
                continue;
            }
            let slice = self.serial_slice(&spread);
            let touched = slice.values.iter().flat_map(|&own| self.accesses_of(own));
            let spoilt: Vec<_> = touched
                .filter(|&own| !matches!(self.role(own), Role::Read | Role::Serial))
                .collect();
            if spoilt.is_empty() {
                break (spread, slice);
            }
            spoilt.into_iter().for_each(|own| self.groups[self.group_of[own]].role = Role::Serial);
        };
        let guessed = self.guessable(&serial_values, &serial).unwrap_or_default();
        let states = || guessed.iter().chain(reductions.iter().map(|(state, _)| state));
        let is_given = |value: ValueId| {
            guessed.iter().any(|own| own.running == value) || states().any(|own| own.phi == value)
        };
        let flow = &self.forms.flow;
        let own_part = flow.values.iter().copied().filter(|&own| {
            !serial_values.contains(&own) && (self.has_effect(own) || self.results.contains(&own))
        });
        let roots =
            own_part.chain(serial.given.iter().copied()).chain(states().map(|own| own.next));
        let inner = self.wave.as_ref().map(|wave| flow.latches(wave.inner)[0]);
        let rules = Rules {
            operands: &|value| self.lane_operands(value),
            is_given: &is_given,
            is_ignored: &|block| Some(block) == inner,
            counters: &self.forms.counters,
        };
        let always = inner.map(|latch| Need::Node(Node::Block(latch)));
        let lanes = Slice::new(flow, &rules, roots.map(Need::Value).chain(always));
        Split { serial_values, lanes, serial, guessed, reductions }
    }
}
