//! The guard of a loop in lanes: its parameters, its passes and its conditions.

use super::walk::{Mode, Walk};
use super::writer::{Key, Writer, scalar};
use crate::int::{Atom, Cond, Monomial, Poly};
use crate::ir::{Comparison, IntOp, Kind, Type, ValueId};
use crate::lanes::{Hull, Needs, Parameter, Pass, Role, atoms};
use crate::lower::{LoopKind, Rvalue, Step, Temp};
use crate::model::Reason;
use std::collections::{BTreeMap, BTreeSet};

/// The parameters from here on are the lowering's own.
const FIRST_OWN: u32 = 1 << 20;
/// The guard keeps sizes, addresses and each term of a sum below so many bits.
const SIZE_BITS: u32 = 40;
const ADDRESS_BITS: u32 = 57;
const TERM_BITS: u32 = 52;

/// What the guard has done so far.
#[derive(Default)]
pub struct Progress {
    /// The bound parameters, each with its type.
    types: BTreeMap<u32, Type>,
    /// What the magnitudes of some products are known not to pass.
    limits: BTreeMap<Monomial, i128>,
    shown: BTreeSet<Cond>,
    /// The parameter of each steady PHI.
    steady: BTreeMap<ValueId, u32>,
    /// Whether a condition could overflow in spite of all limits.
    pub overflows: bool,
}

impl<'p> Writer<'p> {
    fn bind_to(&mut self, index: u32, temp: Temp) {
        let ty = self.shape(temp).ty;
        self.guard.types.insert(index, ty);
        self.push(Step::Bind(index, temp));
    }

    pub fn own_parameter(&mut self, temp: Temp) -> Poly {
        let index = FIRST_OWN + self.guard.types.len() as u32;
        self.bind_to(index, temp);
        Poly::param(index)
    }

    /// A parameter for the value of a polynomial, which is then computed only once.
    pub fn named(&mut self, poly: &Poly) -> Poly {
        if poly.as_constant().is_some() {
            return poly.clone();
        }
        self.keep_small(poly);
        let value = self.index(poly);
        self.own_parameter(value)
    }

    /// A fixed value that needs no pass, or whose pass has run.
    pub fn hoisted(&mut self, value: ValueId) -> Temp {
        let (forms, shape) = (&self.plan.body.forms, scalar(self.type_of(value)));
        let own = &forms.flow.function.values[value];
        if forms.flow.home(value).is_none() {
            return self.define(Rvalue::Outside(value), shape);
        } else if let Some(own) = forms.steady.get(&value) {
            let pointer = self.hoisted(forms.flow.function.values[own.load].operands[0]);
            return self.define(Rvalue::Fetch(own.load, pointer), shape);
        } else if !forms.is_hoistable(value) {
            let found = atoms(&forms.intern(Parameter::Fixed(value)), false);
            return self.define(Rvalue::Param(found.into_iter().sum()), shape);
        }
        let operands: Vec<_> = own.operands.iter().map(|&own| self.hoisted(own)).collect();
        match own.kind {
            Kind::Load { .. } => self.define(Rvalue::Fetch(value, operands[0]), shape),
            _ => self.define(Rvalue::Copy { of: value, operands, keeps_flags: false }, shape),
        }
    }

    pub fn steady(&mut self, phi: ValueId) -> Temp {
        self.define(Rvalue::Param(self.guard.steady[&phi]), scalar(self.type_of(phi)))
    }

    fn require_equal(&mut self, values: [ValueId; 2]) {
        let [a, b] = values.map(|own| self.hoisted(own)).map(|own| self.bits(own));
        let is_same = self.compare(Comparison::Equal, a, b);
        let is_same = self.freeze(is_same);
        self.push(Step::Demand(is_same, Reason::Loaded));
    }

    /// Shows that each steady PHI starts with what its cell holds now, and that twins are equal.
    fn require_steady(&mut self) {
        let forms = &self.plan.body.forms;
        forms.twins.borrow_mut().is_closed = true;
        let twins = forms.twins.borrow().later.clone();
        let is_earlier = |own: &ValueId| forms.flow.home(*own).is_none();
        for pair in twins.into_iter().map(<[_; 2]>::from).filter(|pair| pair.iter().any(is_earlier))
        {
            self.require_equal(pair);
        }
        for (&phi, own) in &self.plan.body.forms.steady {
            let (now, index) = (self.hoisted(phi), FIRST_OWN + self.guard.types.len() as u32);
            own.entries.iter().for_each(|&entry| self.require_equal([phi, entry]));
            self.bind_to(index, now);
            self.guard.steady.insert(phi, index);
        }
    }

    fn divisor(&mut self, all: &[Poly]) -> Temp {
        self.require(all.iter().map(|own| Cond::less(0, own)), Reason::NoWrap);
        let (word, [larger, smaller]) = (scalar(Type::INDEX), [self.new_key(), self.new_key()]);
        let zero = self.index(0);
        self.set(larger, zero);
        for next in all {
            self.keep_small(next);
            let (next, mut again) = (self.index(next), zero);
            self.set(smaller, next);
            let body = self.body(|own| {
                let operands = [own.get(larger, word), own.get(smaller, word)];
                let rest = own.int(IntOp::Remainder { signed: false }, Type::INDEX, &operands);
                own.set(larger, operands[1]);
                own.set(smaller, rest);
                again = own.compare(Comparison::NotEqual, rest, zero);
            });
            self.push(Step::Repeat { body, again, kind: LoopKind::Final });
        }
        self.get(larger, word)
    }

    /// Gives the polynomial's parameters their values, if they have none yet.
    pub fn bind(&mut self, poly: &Poly) {
        for index in atoms(poly, false) {
            if self.guard.types.contains_key(&index) {
                continue;
            }
            let value = match self.plan.body.forms.parameter(index) {
                Parameter::Fixed(value) => {
                    assert!(self.plan.body.forms.is_hoistable(value), "no pass has found a size");
                    self.hoisted(value)
                }
                Parameter::Derived(expr) => self.expr(&expr, Self::hoisted),
                Parameter::Iteration(of) => self.define(Rvalue::Iteration(of), scalar(Type::INDEX)),
                Parameter::Divisor(all) => self.divisor(&all),
                Parameter::Extreme { .. } => unreachable!("a pass finds it"),
            };
            self.bind_to(index, value);
        }
    }

    /// Binds what the steps use.
    pub fn bind_for(&mut self, steps: &[Step]) {
        let mut polys = BTreeSet::new();
        steps.iter().for_each(|step| {
            step.walk(&mut |step| polys.extend(step.polys().into_iter().map(|own| own.0)))
        });
        polys.into_iter().for_each(|poly| self.bind(poly));
    }

    fn limit(&mut self, product: Monomial, limit: i128, bits: u32) {
        if self.guard.limits.get(&product).is_none_or(|&known| known > limit) {
            let value = Poly::term(product.clone(), 1);
            let condition =
                Cond::all([Cond::at_most(-limit, &value), Cond::at_most(&value, limit)]);
            self.push(Step::Require {
                condition,
                bits: bits.next_multiple_of(64),
                reason: Reason::NoWrap,
            });
            self.guard.limits.insert(product, limit);
        }
    }

    /// The bits of an atom's magnitude.
    fn atom_bits(&mut self, atom: &Atom) -> u32 {
        let reach = match atom {
            Atom::Param(index) => {
                let bits = match self.guard.types[index] {
                    Type::Int(bits @ ..=SIZE_BITS) => return bits - 1,
                    Type::Pointer => ADDRESS_BITS,
                    _ if self.holds_address(*index) => ADDRESS_BITS,
                    _ => SIZE_BITS,
                };
                self.limit(vec![atom.clone()], 1 << bits, 64);
                return bits;
            }
            Atom::Min(all) | Atom::Max(all) => {
                all.iter().map(|own| self.keep_small(own)).max().unwrap_or(0)
            }
            Atom::Floor(dividend, _) => self.keep_small(dividend),
            _ => unreachable!("the guard has only parameters"),
        };
        reach.max(1).ilog2() + 1
    }

    fn holds_address(&self, index: u32) -> bool {
        index < FIRST_OWN
            && matches!(self.plan.body.forms.parameter(index), Parameter::Extreme { expr, .. } if expr.ty == Type::Pointer)
    }

    /// Binds the parameters and keeps the sum inside 64 bits. Returns what it cannot pass.
    pub fn keep_small(&mut self, poly: &Poly) -> i128 {
        self.bind(poly);
        let mut reach = 0i128;
        for (product, factor) in poly.terms() {
            let bits: u32 = product.iter().map(|atom| self.atom_bits(atom)).sum();
            let most = 1i128
                .checked_shl(bits)
                .filter(|_| bits < 100)
                .map(|own| own.saturating_mul(factor.abs()));
            reach += match most {
                Some(most) if most <= 1 << TERM_BITS || (product.len() <= 1 && most <= 1 << 60) => {
                    most
                }
                _ => {
                    self.limit(product.clone(), (1 << TERM_BITS) / factor.abs(), bits + 2);
                    if product.is_empty() { factor.abs() } else { 1 << TERM_BITS }
                }
            };
        }
        self.guard.overflows |= reach >= 1 << 62;
        reach.min(1 << 62)
    }

    pub fn require(&mut self, conditions: impl IntoIterator<Item = Cond>, reason: Reason) {
        let new: Vec<_> =
            conditions.into_iter().filter(|own| !self.guard.shown.contains(own)).collect();
        let condition = Cond::all(new.clone());
        // Binding may rely on one of these conditions, so none counts as shown before it is done.
        condition.polys().into_iter().for_each(|poly| _ = self.keep_small(poly));
        self.guard.shown.extend(new);
        if condition.as_bool() != Some(true) {
            self.push(Step::Require { condition, bits: 64, reason });
        }
    }

    pub fn require_needs(&mut self, needs: &Needs) {
        self.require(needs.iter().cloned(), Reason::NoWrap);
    }

    pub fn hull(&mut self, group: usize) -> &'p Hull {
        let hull = self.plan.body.groups[group].hull.as_ref().expect("the plan relies on it");
        self.require_needs(&hull.needs);
        hull.ends.iter().for_each(|end| _ = self.keep_small(end));
        hull
    }

    /// In a pass: leaves for the original rather than act on a load that the loop may overwrite.
    pub fn hold_against_writes(&mut self, load: ValueId, operands: &[Temp]) {
        let Mode::Inspect(pass) = self.walk.mode else { return };
        for &group in pass.suspects.get(&load).into_iter().flatten() {
            let [low, high] =
                self.plan.body.groups[group].hull.clone().expect("the plan relies on it").ends;
            let [low, high] = [low - self.type_of(load).bytes(), high].map(|end| self.index(end));
            let address = self.resize(operands[0], Type::INDEX);
            let below = self.compare(Comparison::AtMost { signed: true }, address, low);
            let above = self.compare(Comparison::Greater { signed: true }, address, high);
            let is_apart = self.logic(crate::lower::Logic::Or, below, above);
            self.push(Step::Demand(is_apart, Reason::Loaded));
        }
    }

    /// The register in which a pass finds a parameter, its type, and how it takes in a value.
    fn finding(&self, index: u32) -> (Key, Type, Option<IntOp>) {
        let (ty, op) = match self.plan.body.forms.parameter(index) {
            Parameter::Extreme { expr, is_greatest, .. } => {
                let op = if is_greatest {
                    IntOp::Max { signed: true }
                } else {
                    IntOp::Min { signed: true }
                };
                (if expr.ty == Type::Pointer { Type::INDEX } else { expr.ty }, Some(op))
            }
            Parameter::Fixed(value) => (self.type_of(value), None),
            _ => unreachable!("no pass finds it"),
        };
        (Key::Other(FIRST_OWN + index), ty, op)
    }

    /// In a pass: takes in the value that has just been computed.
    pub fn note_found(&mut self, value: ValueId) {
        let Mode::Inspect(pass) = self.walk.mode else { return };
        for &index in pass.finds.get(&value).into_iter().flatten() {
            let (key, ty, op) = self.finding(index);
            let found = match (self.plan.body.forms.parameter(index), op) {
                (Parameter::Extreme { expr, .. }, Some(op)) => {
                    let yes = self.constant(1, scalar(Type::BOOL));
                    self.set(Key::HasRun(value), yes);
                    let new = self.expr(&expr, Self::value);
                    let operands = [self.get(key, scalar(ty)), self.resize(new, ty)];
                    self.int(op, ty, &operands)
                }
                _ => self.value(value),
            };
            self.set(key, found);
        }
    }

    fn pass(&mut self, pass: &'p Pass) {
        let (body, found) =
            (&self.plan.body, BTreeSet::from_iter(pass.finds.values().flatten().copied()));
        pass.suspects.values().flatten().for_each(|&group| _ = self.hull(group));
        for &index in &found {
            let (key, ty, op) = self.finding(index);
            let most = (1 << (ty.bits().expect("an integer") - 1)) - 1;
            let start = match op {
                Some(IntOp::Min { .. }) => self.constant(most, scalar(ty)),
                Some(_) => self.constant(-most - 1, scalar(ty)),
                None => self.define(Rvalue::Zero(ty), scalar(ty)),
            };
            self.set(key, start);
        }
        for &value in pass.finds.keys() {
            let never = self.constant(0, scalar(Type::BOOL));
            self.set(Key::HasRun(value), never);
        }
        self.walk = Walk::new(&pass.slice, Mode::Inspect(pass), 1);
        let (root, last) =
            (body.forms.flow.root, if pass.is_whole { body.length.clone() - 1 } else { 0.into() });
        let steps = self.body(|own| own.iteration(root));
        let kind = LoopKind::Inner { parallel: false };
        self.push(Step::For {
            var: self.counter(root),
            first: 0.into(),
            last,
            step: 1,
            kind,
            body: steps,
        });
        for index in found {
            let (key, ty, _) = self.finding(index);
            let mut value = self.get(key, scalar(ty));
            if let Parameter::Extreme { leaf, .. } = body.forms.parameter(index) {
                // Any number bounds a value that never occurs, and zero passes the guard's limits.
                let (has_run, zero) =
                    (self.get(Key::HasRun(leaf), scalar(Type::BOOL)), self.constant(0, scalar(ty)));
                value = self.select(has_run, value, zero);
            }
            self.bind_to(index, value);
        }
    }

    /// Whether the passes so far have found all that the polynomial needs of them.
    pub fn is_found(&self, poly: &Poly) -> bool {
        self.plan
            .body
            .found_by_passes([poly])
            .iter()
            .all(|index| self.guard.types.contains_key(index))
    }

    fn is_known(&self, group: usize) -> bool {
        let hull = self.plan.body.groups[group].hull.iter();
        hull.flat_map(|hull| hull.needs.iter().flat_map(Cond::polys).chain(&hull.ends))
            .all(|own| self.is_found(own))
    }

    /// Keeps those pairs apart whose hulls are known by now.
    fn separate(&mut self) {
        let body = &self.plan.body;
        for &[a, b] in body
            .pairs
            .iter()
            .filter(|pair| pair.iter().all(|&own| self.is_known(own)))
            .collect::<Vec<_>>()
        {
            let apart = self.hull(a).apart_from(self.hull(b));
            self.require([apart], Reason::Disjoint(body.name(a), body.name(b)));
        }
    }

    fn keep_errno_apart(&mut self) {
        let (body, function) = (&self.plan.body, self.plan.body.forms.flow.function);
        let values = self.plan.split.lanes.values.iter().chain(&self.plan.split.serial.values);
        if !values
            .into_iter()
            .any(|&own| matches!(function.values[own].kind, Kind::SetsErrno { .. }))
        {
            return;
        }
        for group in (0..body.groups.len()).filter(|&own| body.may_be_errno(own)) {
            let errno = self.define(Rvalue::ErrnoAddress, scalar(Type::Pointer));
            let errno = self.own_parameter(errno);
            let apart = self
                .hull(group)
                .apart_from(&Hull { ends: [errno.clone(), errno + 3], needs: Needs::new() });
            self.require([apart], Reason::Disjoint(body.name(group), "errno".into()));
        }
    }

    /// All that has to hold before the lanes may run, apart from the rehearsal.
    pub fn conditions(&mut self) {
        let (plan, body) = (self.plan, &self.plan.body);
        self.require_steady();
        self.require_needs(&body.needs);
        self.require([Cond::less(0, &body.length)], Reason::NoWrap);
        plan.inspection.early.iter().for_each(|pass| self.pass(pass));
        self.separate();
        plan.inspection.late.iter().for_each(|pass| self.pass(pass));
        self.separate();
        assert!(
            body.pairs.iter().flatten().all(|&own| self.is_known(own)),
            "no pass has found a hull"
        );
        self.keep_errno_apart();
        body.formed(&plan.split).for_each(|access| self.require_needs(&access.needs));
        plan.estimate.packs.values().for_each(|pack| self.require_needs(&pack.needs));
        body.wave.iter().for_each(|wave| self.require_needs(&wave.needs));
        for (index, group) in
            body.groups.iter().enumerate().filter(|(_, own)| own.role != Role::Serial)
        {
            self.require(group.needs.iter().cloned(), Reason::InRow(body.name(index)));
        }
    }
}
