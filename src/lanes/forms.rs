//! Integers and addresses as polynomials in *parameters*, which the guard knows, and *symbols*,
//! which change while the loop runs.
//!
//! A polynomial equals its machine value modulo 2^bits. Where the value itself matters, it has to
//! lie in the type's range, which wrap flags prove or else becomes a need for the guard.

use super::flow::Flow;
use super::slice::{Need, Rules, Slice};
use super::steady::{Steady, Twins};
use crate::int::{Atom, Cond, Poly};
use crate::ir::{BlockId, Expr, ExprKind, Host, IntOp, Kind, LoopId, Op, Type, ValueId};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// The variables below this are the inputs of the choice among versions.
pub const FIRST_SYMBOL: u32 = 8;
/// Larger factors belong to hashes, not to subscripts.
const LARGEST_FACTOR: i128 = 1 << 40;
const LARGEST_NARROW_FACTOR: i128 = 1 << 24;
const MOST_TERMS: usize = 32;

/// Conditions on the parameters.
pub type Needs = BTreeSet<Cond>;

#[derive(Clone, Debug, PartialEq)]
pub enum Parameter {
    /// A value from outside, or one that is the same wherever the loop computes it.
    Fixed(ValueId),
    /// An expression in such values.
    Derived(Rc<Expr>),
    /// The iteration of a loop around the root.
    Iteration(LoopId),
    /// The least or the greatest that an expression in `leaf` is while the loop runs.
    Extreme { expr: Rc<Expr>, leaf: ValueId, is_greatest: bool },
    /// The greatest common divisor of positive numbers.
    Divisor(Vec<Poly>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    /// The iteration of a loop, from 0.
    Counter(LoopId),
    /// The element of a fill or a copy, of so many.
    Sweep(Poly),
    /// Any other integer or pointer, with a block that uses it.
    Term(Rc<Expr>, BlockId),
}

pub struct Forms<'a> {
    pub flow: Flow<'a>,
    pub host: &'a dyn Host,
    /// The PHIs that need no register: those of the root that advance evenly or trail a value that
    /// does, and the steady ones.
    pub counters: BTreeSet<ValueId>,
    pub steady: BTreeMap<ValueId, Steady>,
    /// The base and the type of each write.
    pub(super) written: BTreeSet<(ValueId, Option<Type>)>,
    parameters: RefCell<Vec<Parameter>>,
    symbols: RefCell<Vec<Symbol>>,
    /// For each value that has been asked about: the first of the fixed ones that equal it.
    fixed: RefCell<BTreeMap<ValueId, Option<ValueId>>>,
    /// The first fixed load of each type from each address.
    loaded: RefCell<HashMap<(Rc<Expr>, Type), ValueId>>,
    pub twins: RefCell<Twins>,
    /// The values whose bounds are being worked out.
    pub(super) bounding: RefCell<BTreeSet<ValueId>>,
}

fn position<T: PartialEq>(table: &RefCell<Vec<T>>, entry: T, same: impl Fn(&T, &T) -> bool) -> u32 {
    let mut table = table.borrow_mut();
    let known = table.iter().position(|own| same(own, &entry));
    known.unwrap_or_else(|| {
        table.push(entry);
        table.len() - 1
    }) as u32
}

/// The expression with other values at its leaves.
fn renamed(expr: &Rc<Expr>, name: &dyn Fn(ValueId) -> Option<ValueId>) -> Option<Rc<Expr>> {
    let kind = match &expr.kind {
        ExprKind::Constant(_) => return Some(expr.clone()),
        ExprKind::Value(value) => ExprKind::Value(name(*value)?),
        ExprKind::Apply(op, all) => {
            ExprKind::Apply(*op, all.iter().map(|own| renamed(own, name)).collect::<Option<_>>()?)
        }
        ExprKind::Recurrence { start, step, over } => ExprKind::Recurrence {
            start: renamed(start, name)?,
            step: renamed(step, name)?,
            over: *over,
        },
    };
    Some(Expr::new(expr.ty, kind))
}

impl<'a> Forms<'a> {
    pub fn new(flow: Flow<'a>, host: &'a dyn Host) -> Self {
        let symbols = flow.loops().into_iter().map(Symbol::Counter).collect();
        let (counters, steady, written, parameters, fixed, loaded, twins, bounding) =
            Default::default();
        let symbols = RefCell::new(symbols);
        let mut forms = Self {
            flow,
            host,
            counters,
            steady,
            written,
            parameters,
            symbols,
            fixed,
            loaded,
            twins,
            bounding,
        };
        let (flow, function) = (&forms.flow, forms.flow.function);
        let is_counted = |&phi: &ValueId| forms.advance(phi).or(forms.trailed(phi)).is_some();
        let counters = flow.phis(flow.header(flow.root)).filter(is_counted).collect();
        let entry = |&write: &ValueId| {
            let own = &function.values[write];
            let ty =
                matches!(own.kind, Kind::Store { .. }).then(|| function.values[own.operands[0]].ty);
            (forms.base(function.pointer(write).expect("a write"), write), ty)
        };
        forms.written =
            flow.values.iter().filter(|&&own| function.writes(own)).map(entry).collect();
        forms.counters = counters;
        let phis = forms.flow.targets.keys().flat_map(|&block| forms.flow.phis(block));
        forms.steady = phis.filter_map(|phi| Some((phi, forms.as_steady(phi)?))).collect();
        forms.counters.extend(forms.steady.keys());
        forms
    }

    /// The value's recurrence, if it advances evenly with the root.
    pub fn advance(&self, value: ValueId) -> Option<Rc<Expr>> {
        let (flow, header) = (&self.flow, self.flow.header(self.flow.root));
        let expr = self.evolution(value, header);
        (matches!(expr.kind, ExprKind::Recurrence { over, .. } if over == flow.root)
            && expr.values().iter().all(|&leaf| flow.home(leaf).is_none())
            && self.is_visible(&expr, header))
        .then_some(expr)
    }

    /// The recurrence that a PHI of the root follows one iteration behind, from its second on.
    pub fn trailed(&self, phi: ValueId) -> Option<Rc<Expr>> {
        self.advance(self.flow.ends(phi)?[1])
    }

    pub fn parameter(&self, index: u32) -> Parameter {
        self.parameters.borrow()[index as usize].clone()
    }

    pub fn parameter_count(&self) -> u32 {
        self.parameters.borrow().len() as u32
    }

    pub fn intern(&self, parameter: Parameter) -> Poly {
        Poly::param(position(&self.parameters, parameter, Parameter::eq))
    }

    pub fn symbol(&self, var: u32) -> Symbol {
        self.symbols.borrow()[(var - FIRST_SYMBOL) as usize].clone()
    }

    /// The first variable that stands for no symbol.
    pub fn first_free_var(&self) -> u32 {
        FIRST_SYMBOL + self.symbols.borrow().len() as u32
    }

    pub fn var(&self, symbol: Symbol) -> u32 {
        let same = |a: &Symbol, b: &Symbol| match (a, b) {
            (Symbol::Term(a, _), Symbol::Term(b, _)) => a == b,
            _ => a == b,
        };
        FIRST_SYMBOL + position(&self.symbols, symbol, same)
    }

    pub fn counter(&self, of: LoopId) -> Atom {
        Atom::Var(self.var(Symbol::Counter(of)))
    }

    /// The value as the block sees it.
    pub fn evolution(&self, value: ValueId, at: BlockId) -> Rc<Expr> {
        let whole = || Expr::new(self.flow.function.values[value].ty, ExprKind::Value(value));
        let expr = self.host.evolution(value, Some(self.flow.level(at)));
        expr.filter(|expr| self.is_visible(expr, at)).unwrap_or_else(whole)
    }

    /// The pointer that the access derives `pointer` from.
    pub fn base(&self, pointer: ValueId, access: ValueId) -> ValueId {
        let home = self.flow.home(access).expect("an access of the loop");
        self.evolution(pointer, home).base().unwrap_or(pointer)
    }

    /// Whether the block lies in each loop that the expression counts, and can have each of its values.
    pub fn is_visible(&self, expr: &Expr, at: BlockId) -> bool {
        let (flow, function) = (&self.flow, self.flow.function);
        !expr.any(&mut |part| match part.kind {
            ExprKind::Recurrence { over, .. } => !function.contains(over, at),
            ExprKind::Value(leaf) => flow.home(leaf).is_some_and(|home| {
                let left = flow.around(home).filter(|&own| !function.contains(own, at)).last();
                left.is_some_and(|own| !flow.leaves(leaf, own))
            }),
            _ => false,
        })
    }

    /// The instructions that `roots` depend on as the source has them.
    pub fn source_slice(&self, roots: impl IntoIterator<Item = Need>) -> Slice {
        let operands = |value: ValueId| self.flow.function.values[value].operands.clone();
        let rules = Rules {
            operands: &operands,
            is_given: &|_| false,
            is_ignored: &|_| false,
            counters: &self.counters,
        };
        Slice::new(&self.flow, &rules, roots)
    }

    /// Whether the guard can run the slice ahead of the loop, as far as can be told without addresses.
    pub fn can_run_ahead(&self, slice: &Slice) -> bool {
        let (flow, function) = (&self.flow, self.flow.function);
        slice.values.iter().all(|&value| match function.values[value].kind {
            Kind::Load { .. } => !self.may_be_written(value),
            Kind::Phi(_) => {
                flow.carrier(value) != Some(flow.root) || self.counters.contains(&value)
            }
            Kind::Pure { .. } => true,
            _ => false,
        })
    }

    /// Whether the loop writes values of the load's type through the load's base.
    pub(super) fn may_be_written(&self, load: ValueId) -> bool {
        let own = &self.flow.function.values[load];
        let base = self.base(own.operands[0], load);
        [Some(own.ty), None].into_iter().any(|ty| self.written.contains(&(base, ty)))
    }

    /// Whether the guard can compute the value without running any of the loop.
    pub fn is_hoistable(&self, value: ValueId) -> bool {
        const DEEPEST: usize = 6;
        fn within(forms: &Forms, value: ValueId, depth: usize) -> bool {
            let own = &forms.flow.function.values[value];
            let is_safe = || match own.kind {
                Kind::Pure { op, speculatable, .. } => {
                    (speculatable || op == Op::ThreadLocal) && own.ty.bits().is_some()
                }
                Kind::Load { .. } => own.ty.bits().is_some() && forms.host.safe_to_load(value),
                _ => false,
            };
            forms.flow.home(value).is_none()
                || forms.steady.contains_key(&value)
                || (depth > 0
                    && is_safe()
                    && own.operands.iter().all(|&own| within(forms, own, depth - 1)))
        }
        within(self, value, DEEPEST)
    }

    /// If the value never changes while the loop runs, one that stands for it and all its copies.
    /// The guard shows that nothing overwrites the loads behind it.
    pub fn fixed(&self, value: ValueId) -> Option<ValueId> {
        let Some(home) = self.flow.home(value) else { return Some(self.twin(value)) };
        if let Some(&known) = self.fixed.borrow().get(&value) {
            return known;
        } else if let Some(own) = self.steady.get(&value) {
            return self.fixed(own.load);
        }
        let own = &self.flow.function.values[value];
        let is_settled = match own.kind {
            Kind::Pure { .. } => true,
            Kind::Load { .. } => !self.may_be_written(value),
            _ => false,
        } && own.ty.bits().is_some()
            && own.operands.iter().all(|&operand| self.fixed(operand).is_some())
            && (self.is_hoistable(value)
                || self.can_run_ahead(&self.source_slice([Need::Value(value)])));
        let first = is_settled.then(|| {
            if self.is_plain_load(value) {
                return self.twin(value);
            }
            let address = matches!(own.kind, Kind::Load { .. })
                .then(|| renamed(&self.evolution(own.operands[0], home), &|leaf| self.fixed(leaf)));
            let Some(address) = address.flatten() else { return value };
            *self.loaded.borrow_mut().entry((address, own.ty)).or_insert(value)
        });
        self.fixed.borrow_mut().insert(value, first);
        first
    }

    /// The values that `first` stands for, without those that only run after another of them.
    pub fn copies(&self, first: ValueId) -> Vec<ValueId> {
        let fixed = self.fixed.borrow();
        let all: Vec<_> =
            self.flow.values.iter().filter(|own| fixed.get(own) == Some(&Some(first))).collect();
        let home = |value: &ValueId| self.flow.home(*value).expect("a value of the loop");
        let is_new = |&position: &usize| {
            !all[..position]
                .iter()
                .any(|earlier| self.flow.dominates(home(earlier), home(all[position])))
        };
        (0..all.len()).filter(is_new).map(|position| *all[position]).collect()
    }

    /// The expression as one parameter or one symbol.
    fn opaque(&self, expr: &Rc<Expr>, at: BlockId) -> Poly {
        let counts = expr.any(&mut |part| {
            matches!(part.kind, ExprKind::Recurrence { over, .. } if self.flow.around(at).any(|own| own == over))
        });
        match renamed(expr, &|leaf| self.fixed(leaf)).filter(|_| !counts) {
            Some(fixed) => self.intern(match fixed.kind {
                ExprKind::Value(value) => Parameter::Fixed(value),
                _ => Parameter::Derived(fixed),
            }),
            None => Poly::var(self.var(Symbol::Term(expr.clone(), at))),
        }
    }

    /// The polynomial, and whether it is the value read as signed and not just congruent to it.
    pub fn convert(&self, expr: &Rc<Expr>, at: BlockId, needs: &mut Needs) -> (Poly, bool) {
        let mut own = Needs::new();
        let is_tame = |(poly, _): &(Poly, bool)| {
            let largest =
                if expr.ty.bits() < Some(64) { LARGEST_NARROW_FACTOR } else { LARGEST_FACTOR };
            poly.terms().count() <= MOST_TERMS
                && poly
                    .terms()
                    .all(|(monomial, factor)| monomial.is_empty() || factor.abs() <= largest)
        };
        match self.expand(expr, at, &mut own).filter(is_tame) {
            Some(found) => {
                needs.extend(own);
                found
            }
            None => (self.opaque(expr, at), true),
        }
    }

    fn expand(&self, expr: &Rc<Expr>, at: BlockId, needs: &mut Needs) -> Option<(Poly, bool)> {
        match &expr.kind {
            ExprKind::Constant(constant) => Some((Poly::from(*constant), true)),
            ExprKind::Recurrence { start, step, over } => {
                let [start, step] = [start, step].map(|own| self.convert(own, at, needs));
                let counter = match self.flow.around(at).any(|own| own == *over) {
                    true => self.counter(*over).into(),
                    false => self.intern(Parameter::Iteration(*over)),
                };
                Some((start.0 + step.0 * counter, expr.no_signed_wrap && start.1 && step.1))
            }
            ExprKind::Apply(op @ (IntOp::Add | IntOp::Mul), all) => {
                let join = |(a, first): (Poly, bool), (b, second): (Poly, bool)| {
                    (if *op == IntOp::Add { a + b } else { a * b }, first && second)
                };
                let few = *op == IntOp::Add || all.len() <= 5;
                let (poly, exact) = all
                    .iter()
                    .map(|own| self.convert(own, at, needs))
                    .filter(|_| few)
                    .reduce(join)?;
                Some((poly, exact && expr.no_signed_wrap))
            }
            ExprKind::Apply(IntOp::Truncate, all) if expr.ty.bits() >= Some(32) => {
                Some((self.convert(&all[0], at, needs).0, false))
            }
            ExprKind::Apply(IntOp::PointerToInt, all) => Some(self.convert(&all[0], at, needs)),
            ExprKind::Apply(IntOp::Extend { signed }, all) if all[0].ty.bits() >= Some(32) => {
                Some((self.exact(&all[0], *signed, at, needs)?, true))
            }
            _ => None,
        }
    }

    /// The value itself, read as signed or as unsigned.
    pub fn exact(
        &self,
        expr: &Rc<Expr>,
        signed: bool,
        at: BlockId,
        needs: &mut Needs,
    ) -> Option<Poly> {
        let ((poly, is_exact), bits) = (self.convert(expr, at, needs), expr.ty.bits()?);
        let least = if signed { -(1 << (bits - 1)) } else { 0 };
        // The guard keeps what it computes far inside 64 bits.
        let limit = |bound: i128| bound.clamp(-(1 << 60), 1 << 60);
        if !(is_exact && signed) {
            let low = self.bound(&poly, false, needs)?;
            needs.insert(Cond::at_most(limit(least), low));
        }
        if !is_exact {
            let high = self.bound(&poly, true, needs)?;
            needs.insert(Cond::less(high, limit(least + (1 << bits))));
        }
        (!needs.contains(&false.into())).then_some(poly)
    }
}

/// The parameters, or else the symbols, that a polynomial mentions.
pub fn atoms(poly: &Poly, symbols: bool) -> BTreeSet<u32> {
    let found = RefCell::new(BTreeSet::new());
    poly.mentions(&|atom| {
        match (atom, symbols) {
            (Atom::Param(index), false) | (Atom::Var(index), true) => {
                _ = found.borrow_mut().insert(*index)
            }
            _ => {}
        }
        false
    });
    found.into_inner()
}

/// The factor of `atom`, if the polynomial is linear in it.
pub fn factor(poly: &Poly, atom: &Atom) -> Option<Poly> {
    let mut groups = poly.grouped_by(|own| own == atom);
    let linear = groups.remove(std::slice::from_ref(atom)).unwrap_or_default();
    groups.keys().all(Vec::is_empty).then_some(linear)
}
