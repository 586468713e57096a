//! Blocks of iterations: the lanes, what they hand over, and the serial part behind them.

use super::walk::{Mode, Tail, Walk};
use super::writer::{Key, Writer, scalar};
use crate::int::Poly;
use crate::ir::{BlockId, Comparison, Type, ValueId};
use crate::lanes::{Slice, Stretch};
use crate::lower::{Address, Base, Logic, LoopKind, Rvalue, Shape, Step, Temp};

impl<'p> Writer<'p> {
    /// The value's cell for the current lane, and in a wavefront for the current column.
    fn cell(&mut self, value: ValueId) -> Address {
        let (bytes, lane) = (self.type_of(value).bytes(), Poly::var(self.lane));
        let (Some(start), Some(wave)) = (self.columns.get(&value), &self.plan.body.wave) else {
            let area = self.area(Some(value));
            return self.own_address(area, lane * bytes, bytes);
        };
        let time = Poly::var(self.counter(wave.inner)) + lane.clone() * wave.skew;
        let offset =
            (time * i128::from(self.plan.estimate.stretches[0].lanes) + lane) * bytes + start;
        self.own_address(Base::Heap, offset, bytes)
    }

    /// Stores the lanes of `temp`, from the current lane on. A truth value takes a byte.
    pub fn put(&mut self, value: ValueId, temp: Temp) {
        let mut temp = self.spread(temp, self.walk.lanes);
        if self.type_of(value) == Type::BOOL {
            temp = self.resize(temp, Type::Int(8));
        }
        let cell = self.cell(value);
        self.store(cell, temp);
    }

    pub fn take_back(&mut self, value: ValueId, lanes: u32) -> Temp {
        let (cell, ty) = (self.cell(value), self.type_of(value));
        let stored =
            self.load(cell, Shape { ty: if ty == Type::BOOL { Type::Int(8) } else { ty }, lanes });
        if ty == Type::BOOL { self.resize(stored, ty) } else { stored }
    }

    pub fn handed_over(&mut self, value: ValueId) -> Temp {
        self.take_back(value, 1)
    }

    /// Stores the values of some blocks that the serial part will need.
    pub fn hand_over(&mut self, is_ready: impl Fn(BlockId) -> bool) {
        let flow = &self.plan.body.forms.flow;
        for &value in self
            .plan
            .split
            .serial
            .given
            .iter()
            .filter(|&&own| flow.home(own).is_some_and(&is_ready))
        {
            let last = self.kept(value);
            self.put(value, last);
        }
    }

    /// The PHI of the root that ends as this result does.
    pub fn carrier_of(&self, result: ValueId) -> Option<ValueId> {
        let (body, flow) = (&self.plan.body, &self.plan.body.forms.flow);
        let ends_so = |&phi: &ValueId| {
            flow.ends(phi).is_some_and(|[_, next]| body.copied(next) == body.copied(result))
        };
        flow.phis(flow.header(flow.root))
            .filter(|phi| !body.forms.counters.contains(phi))
            .find(ends_so)
    }

    /// The results that a slice computes and no PHI carries.
    fn results_in(&self, slice: &Slice, is_serial: Option<bool>) -> Vec<ValueId> {
        let is_own = |own: &ValueId| {
            slice.values.contains(own)
                && self.carrier_of(*own).is_none()
                && is_serial
                    .is_none_or(|wanted| self.plan.split.serial_values.contains(own) == wanted)
        };
        self.plan.body.results.iter().copied().filter(is_own).collect()
    }

    /// One iteration as the source has it.
    fn source_iteration(&mut self, slice: &'p Slice, is_serial: Option<bool>) {
        let results = self.results_in(slice, is_serial);
        self.walk =
            Walk { kept: results.iter().copied().collect(), ..Walk::new(slice, Mode::Source, 1) };
        self.iteration(self.plan.body.forms.flow.root);
        for result in results {
            let last = self.kept(result);
            self.set(Key::Result(result), last);
        }
    }

    /// A walk of the lanes' part that takes the states for what they are at the start of the block.
    pub fn lanes_walk(&mut self, lanes: u32) -> Walk<'p> {
        let split = &self.plan.split;
        let mut walk = Walk::new(&split.lanes, Mode::Lanes, lanes);
        let states = split.guessed.iter().chain(split.reductions.iter().map(|(state, _)| state));
        for state in states {
            let value = self.get(Key::Phi(state.phi), scalar(self.type_of(state.phi)));
            let is_given = |own: &ValueId| split.lanes.given.contains(own) || *own == state.phi;
            walk.values.extend(
                [state.phi, state.running].into_iter().filter(is_given).map(|own| (own, value)),
            );
            walk.kept.insert(state.next);
        }
        walk.kept.extend(
            split.serial.given.iter().copied().chain(self.results_in(&split.lanes, Some(false))),
        );
        walk
    }

    pub fn expect_no_change(&mut self, lanes: u32) {
        let no = self.constant(0, Shape { ty: Type::BOOL, lanes });
        self.set(Key::Changed, no);
    }

    /// Notes whether an iteration, given the guessed states, would end with others.
    pub fn note_changes(&mut self) {
        for state in &self.plan.split.guessed {
            let operands = [self.value(state.phi), self.kept(state.next)];
            let [old, new] = operands.map(|own| self.bits(own));
            // Behind the first change the guess is wrong, and the lanes may hold poison.
            let differs = self.compare(Comparison::NotEqual, old, new);
            let differs = self.freeze(differs);
            let before = self.get(Key::Changed, Shape { ty: Type::BOOL, lanes: self.walk.lanes });
            let now = self.logic(Logic::Or, before, differs);
            self.set(Key::Changed, now);
        }
    }

    /// The results that the lanes compute, as `last` has them.
    pub fn take_results(&mut self, last: Temp) {
        for result in self.results_in(&self.plan.split.lanes, Some(false)) {
            let all = self.kept(result);
            let one = self.pick(all, last);
            self.set(Key::Result(result), one);
        }
    }

    /// Runs `write` for each of so many lanes, with the root's counter set.
    pub fn for_each_lane(&mut self, active: Poly, write: impl FnOnce(&mut Self)) {
        let (root, first, lane) =
            (self.counter(self.plan.body.forms.flow.root), self.first, self.lane);
        self.count(lane, [0.into(), active - 1], |own| {
            own.push(Step::Assign(root, Poly::var(first) + Poly::var(lane)));
            write(own);
        });
    }

    /// The serial part of a block, unless the guessed states have stayed as they are.
    pub fn serial_part(&mut self, active: Poly, prepare: impl FnOnce(&mut Self)) {
        let split = &self.plan.split;
        let write = |own: &mut Self| {
            prepare(own);
            own.for_each_lane(active, |own| own.source_iteration(&split.serial, Some(true)));
        };
        if !split.guessed.is_empty() {
            let changed = self.get(Key::Changed, Shape { ty: Type::BOOL, lanes: self.walk.lanes });
            let changed = self.any(changed);
            self.when(changed, write);
        } else if !split.serial.values.is_empty() {
            write(self);
        }
    }

    fn tail(&mut self, active: &Poly, lanes: u32) -> Tail {
        let shape = Shape { ty: Type::BOOL, lanes };
        let mask = self.define(Rvalue::Between(0.into(), active.clone() - 1, lanes), shape);
        let number = |lane: u32| {
            let (var, lane) = (self.new_var(), i128::from(lane));
            self.push(Step::Assign(
                var,
                Poly::select(crate::int::Cond::less(lane, active), lane.into(), 0.into()),
            ));
            var
        };
        Tail { mask, numbers: (0..lanes).map(number).collect() }
    }

    pub fn plain_block(&mut self, Stretch { lanes, is_partial }: Stretch) {
        let (plan, mut active) = (self.plan, Poly::from(i128::from(lanes)));
        self.walk = self.lanes_walk(lanes);
        if is_partial {
            let var = self.new_var();
            self.push(Step::Assign(
                var,
                Poly::min([active, plan.body.length.clone() - Poly::var(self.first)]),
            ));
            active = Poly::var(var);
            self.walk.tail = Some(self.tail(&active, lanes));
        }
        for &load in plan.estimate.packs.keys() {
            let no = self.constant(0, scalar(Type::BOOL));
            self.set(Key::IsPacked(load), no);
        }
        let last = self.index(active.clone() - 1);
        self.note_last_lane(None, |_| last);
        self.expect_no_change(lanes);
        self.iteration(plan.body.forms.flow.root);
        self.note_changes();
        self.take_results(last);
        self.serial_part(active, |own| own.hand_over(|_| true));
    }

    /// Goes on from the iteration at which the stretch before has stopped.
    pub fn stretch(&mut self, stretch: Stretch, whole: &'p Slice) {
        let (plan, first, lanes) = (self.plan, self.first, i128::from(stretch.lanes));
        let body = self.body(|own| {
            own.push(Step::Assign(own.counter(plan.body.forms.flow.root), Poly::var(first)));
            own.push(Step::Assign(own.lane, 0.into()));
            match &plan.body.wave {
                _ if lanes == 1 => own.source_iteration(whole, None),
                Some(wave) => own.wave_block(wave, stretch.lanes),
                None => own.plain_block(stretch),
            }
        });
        let last = plan.body.length.clone() - if stretch.is_partial { 1 } else { lanes };
        self.push(Step::For {
            var: first,
            first: Poly::var(first),
            last,
            step: lanes,
            kind: LoopKind::Final,
            body,
        });
    }

    /// Joins a row's share of each reduction to the whole.
    pub fn reduce(&mut self) {
        for &(state, op) in &self.plan.split.reductions {
            let ty = self.type_of(state.phi);
            let operands = [self.get(Key::Phi(state.phi), scalar(ty)), self.kept(state.next)];
            let joined = self.int(op, ty, &operands);
            self.set(Key::Phi(state.phi), joined);
        }
    }
}
