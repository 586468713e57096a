//! What the walk over a region finds out, and the later phases only read.

use super::control::{Control, Predicate};
use crate::int::{Atom, Cond, Interval, Poly};
use crate::ir::{Expr, ExprKind, Function, Graph, Host, Kind, Op, SiteId, Type, ValueId};
use crate::isl::{Dim, Set};
use crate::refusal::{Cause, Refusal, Result};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// An access, and whether its second address is meant: the source of a copy, or what a test picks
/// for a load where it holds.
pub type Side = (ValueId, bool);

#[derive(Clone, Debug)]
pub struct Address {
    /// A pointer parameter, or a choice between two.
    pub base: Poly,
    /// In bytes; `None` if it depends on data.
    pub offset: Option<Poly>,
    /// If set, `base` is a table, and `offset` counts from the pointer in this entry of it.
    pub entry: Option<Entry>,
}

/// A `memset` or `memcpy` as a loop of its own over `count` elements.
#[derive(Clone)]
pub struct Sweep {
    pub count: Poly,
    pub element: Type,
}

impl Address {
    pub fn bases(&self) -> Vec<u32> {
        let index = |pointer: &Poly| {
            if let Some(Atom::Param(index)) = pointer.as_atom() { Some(*index) } else { None }
        };
        match self.base.as_atom() {
            Some(Atom::Select(select)) => {
                [&select.1, &select.2].into_iter().filter_map(index).collect()
            }
            _ => index(&self.base).into_iter().collect(),
        }
    }
}

/// Where an access finds its row.
#[derive(Clone, Debug)]
pub struct Entry {
    pub route: Route,
    /// The loads that the pointer can come from, each with its own route.
    pub loads: Vec<(ValueId, Route)>,
    /// The loads of the tables on the way.
    pub tables: Vec<ValueId>,
}

/// The way to an entry of a table, which may be an entry of another.
#[derive(Clone, Debug)]
pub struct Route {
    /// The pointer parameter of the outermost table, or a choice between two.
    pub table: Poly,
    /// The bytes into each table, from the outermost on.
    pub path: Vec<Poly>,
}

/// Memory that the guard reads and that the nest therefore must not write.
#[derive(Clone)]
pub struct Pinned {
    pub load: ValueId,
    pub base: ValueId,
    pub param: u32,
    pub address: Poly,
    pub bytes: i128,
    /// No store of the region can reach it.
    pub stable: bool,
    /// The first iteration may not load it, so its condition has to wait for the loop bounds.
    pub late: bool,
}

impl Pinned {
    pub fn bytes_read(&self) -> Interval {
        Interval { low: self.address.clone(), high: self.address.clone() + (self.bytes - 1) }
    }
}

pub struct Survey<'a> {
    pub function: &'a Function,
    pub host: &'a dyn Host,
    pub graph: &'a Graph<'a>,
    pub control: Control,
    /// The loads that the guard does in place of the nest.
    pub pinned: Vec<Pinned>,
    pub addresses: BTreeMap<Side, Result<Address>>,
    pub sweeps: BTreeMap<ValueId, Sweep>,
    /// The loads with two addresses, and the test that picks one.
    pub picks: BTreeMap<ValueId, ValueId>,
    /// The loads right in front of the region that start a PHI of its first loop.
    pub first_loads: BTreeMap<ValueId, Address>,
    /// Parameters that are a known multiple of another: the parameter, the other, the factor.
    pub multiples: Vec<(u32, u32, i128)>,
    invariance: RefCell<HashMap<ValueId, bool>>,
}

impl<'a> Survey<'a> {
    pub fn new(host: &'a dyn Host, graph: &'a Graph<'a>) -> Self {
        let (control, pinned, addresses, sweeps, first_loads, multiples, invariance) =
            Default::default();
        Self {
            function: graph.function,
            host,
            graph,
            control,
            pinned,
            addresses,
            sweeps,
            picks: BTreeMap::new(),
            first_loads,
            multiples,
            invariance,
        }
    }

    /// The evolution of `value` as seen from `site`, over loops that are still running there.
    pub fn evolution(&self, value: ValueId, site: SiteId) -> Rc<Expr> {
        let scope = self.graph.scope(site);
        let mut finished = |part: &Expr| matches!(part.kind, ExprKind::Recurrence { over, .. } if self.function.around(scope).all(|own| own != over));
        let ty = self.function.values[value].ty;
        match self.function.values[value].kind {
            Kind::Constant(constant) => Expr::new(ty, ExprKind::Constant(constant)),
            _ => match self.host.evolution(value, scope) {
                Some(expr) if !expr.any(&mut finished) => expr,
                _ => Expr::new(ty, ExprKind::Value(value)),
            },
        }
    }

    /// Whether the value is the same throughout the region, if the memory it loads does not change.
    pub fn is_invariant(&self, value: ValueId) -> bool {
        if let Some(&known) = self.invariance.borrow().get(&value) {
            return known;
        }
        let definition = &self.function.values[value];
        let invariant = match definition.kind {
            _ if self.graph.place(value).is_none() => true,
            Kind::Pure { op, speculatable, .. }
                if !speculatable && !matches!(op, crate::ir::Op::Int(_)) =>
            {
                false
            }
            Kind::Pure { .. } | Kind::Load { .. } => {
                definition.operands.iter().all(|&operand| self.is_invariant(operand))
            }
            Kind::Phi(_) => self.only_source(value).is_some_and(|only| self.is_invariant(only)),
            _ => false,
        };
        self.invariance.borrow_mut().insert(value, invariant);
        invariant
    }

    /// The one value that the PHI and those that feed it pass on, if they pass on no other.
    fn only_source(&self, phi: ValueId) -> Option<ValueId> {
        let (mut seen, mut pending, mut source) = (BTreeSet::from([phi]), vec![phi], None);
        while let Some(phi) = pending.pop() {
            for (_, operand) in self.graph.incoming(phi) {
                let is_phi = matches!(self.function.values[operand].kind, Kind::Phi(_));
                if is_phi && self.graph.place(operand).is_some() {
                    pending.extend(seen.insert(operand).then_some(operand));
                } else if *source.get_or_insert(operand) != operand {
                    return None;
                }
            }
        }
        source
    }

    pub fn is_invariant_expr(&self, expr: &Expr) -> bool {
        !expr.any(&mut |part| match part.kind {
            ExprKind::Recurrence { over, .. } => self.graph.header(over).is_some(),
            ExprKind::Value(value) => !self.is_invariant(value),
            _ => false,
        })
    }

    pub fn is_counter(&self, phi: ValueId) -> bool {
        let site = self.graph.place(phi).expect("in the region").site;
        let own = self.graph.headed_by(site);
        own.is_some()
            && matches!(self.evolution(phi, site).kind, ExprKind::Recurrence { over, .. } if Some(over) == own)
    }

    /// Whether a second copy of the instruction, or one on another thread, could give another value.
    pub fn is_evaluated_once(&self, id: ValueId) -> bool {
        matches!(self.function.values[id].kind, Kind::Pure { op: Op::Freeze | Op::ThreadLocal, .. })
    }

    /// The parameter that an invariant load or the length of a row has become, if any.
    pub fn hoisted(&self, load: ValueId) -> Option<u32> {
        self.pinned.iter().find(|pinned| pinned.load == load).map(|pinned| pinned.param)
    }

    pub fn base_of(&self, access: ValueId) -> Option<ValueId> {
        self.evolution(self.function.pointer(access)?, self.graph.place(access)?.site).base()
    }

    pub fn writes_in_region(&self) -> Vec<ValueId> {
        let values = self.graph.ids().flat_map(|site| self.graph.values(site)).copied();
        values.filter(|&value| self.function.writes(value)).collect()
    }

    pub fn cannot_write(&self, write: ValueId, (load, base): (ValueId, ValueId)) -> bool {
        self.host.never_feeds(write, load)
            || self.base_of(write).is_some_and(|own| self.host.distinct_objects(own, base))
    }

    /// Whether no store of the region can reach the load, which is from the object at `base`.
    pub fn is_never_written(&self, load: ValueId, base: ValueId) -> bool {
        self.writes_in_region().into_iter().all(|write| self.cannot_write(write, (load, base)))
    }

    pub fn pointer_of(&self, (access, second): Side) -> ValueId {
        if second && self.function.writes(access) {
            self.function.values[access].operands[1]
        } else {
            self.function.pointer(access).expect("an access")
        }
    }

    pub fn type_of_access(&self, access: ValueId) -> Type {
        let value = &self.function.values[access];
        match value.kind {
            Kind::Load { .. } => value.ty,
            Kind::Store { .. } => self.function.values[value.operands[0]].ty,
            _ => self.sweeps[&access].element,
        }
    }

    /// `domain`, with the access's own loop if it has one.
    pub fn swept(&self, access: ValueId, domain: &Set) -> Result<Set> {
        let (Some(sweep), depth) = (self.sweeps.get(&access), domain.dim(Dim::Out)?) else {
            return Ok(domain.clone());
        };
        let within = Cond::all([
            Cond::at_most(0, Poly::iter(depth)),
            Cond::less(Poly::iter(depth), &sweep.count),
        ]);
        Ok(domain.add_dims(Dim::Out, 1).intersect(&within.to_isl(depth + 1)))
    }

    pub fn instances_of(&self, access: ValueId) -> Result<Set> {
        self.swept(access, self.domain(self.graph.place(access).expect("in the region").site))
    }

    /// A load counts as part of the region if it is the last to touch memory on the way there.
    pub fn site_of_load(&self, row: ValueId) -> Option<SiteId> {
        if let Some(place) = self.graph.place(row) {
            return Some(place.site);
        }
        let (function, region) = (self.function, self.graph.region);
        let (block, position) = function.values[row].home?;
        let is_quiet = |value: &ValueId| {
            let kind = &function.values[*value].kind;
            matches!(kind, Kind::Pure { .. } | Kind::Load { .. } | Kind::Terminator)
        };
        let mut ways_in = function.blocks[region.entry(function)].predecessors.iter();
        let leads_in =
            ways_in.all(|&from| from == block || function.contains(region.nests[0], from));
        (leads_in && function.blocks[block].values[position..].iter().all(is_quiet))
            .then_some(Graph::ENTRY)
    }

    pub fn blame(&self, refusal: Refusal, site: SiteId) -> Refusal {
        match self.graph.sites[site].block {
            Some(block) => refusal.at(self.function.terminator(block)),
            None => refusal,
        }
    }

    pub fn domain(&self, site: SiteId) -> &Set {
        &self.control.domains[&self.graph.sites[site].leader]
    }

    pub fn predicate(&self, site: SiteId) -> Predicate {
        self.control.predicates[&self.graph.sites[site].leader].clone()
    }

    /// Whether the walk has come as far as `site`. A back edge can lead to a value behind that.
    pub fn is_reached(&self, site: SiteId) -> bool {
        let mut entering = self.graph.sites[site].predecessors.iter().filter(|&&from| from < site);
        self.control.domains.contains_key(&self.graph.sites[site].leader)
            && entering.all(|&from| self.control.edges.contains_key(&(from, site)))
    }

    /// The instances of `from` that can go on to `to`.
    pub fn edge_domain(&self, from: SiteId, to: SiteId) -> Set {
        match self.control.edges[&(from, to)].as_affine() {
            Some(condition) if condition.as_bool() != Some(true) => {
                self.domain(from).intersect(&condition.to_isl(self.graph.depth(from)))
            }
            _ => self.domain(from).clone(),
        }
    }

    /// What must be true, within `edge_domain`, for the edge to be taken.
    pub fn edge_predicate(&self, from: SiteId, to: SiteId) -> Predicate {
        match self.control.edges[&(from, to)].clone() {
            Predicate::Affine(_) => self.predicate(from),
            test => self.predicate(from).and(test),
        }
    }

    /// `edge_domain` in the loops that the edge stays in.
    pub fn arrival(&self, from: SiteId, to: SiteId) -> Result<Set> {
        self.edge_domain(from, to).outer(self.graph.common_depth(from, to))
    }

    /// Whether control came over this edge, given that it has reached `to`.
    pub fn taken(&self, from: SiteId, to: SiteId) -> Result<Predicate> {
        self.taken_within(from, to, self.domain(to))
    }

    /// The same where the iterators decide it: data may decide whether `to` is reached, but not how.
    pub fn taken_by_position(&self, from: SiteId, to: SiteId) -> Result<Cond> {
        let edge = self.edge_predicate(from, to);
        let mut entering = self.graph.sites[to].predecessors.iter();
        if entering.any(|&other| self.edge_predicate(other, to) != edge) {
            return self.taken(from, to)?.as_affine().ok_or(Cause::NotAffine.into());
        }
        Cond::from_isl(&self.arrival(from, to)?.gist(self.domain(to)).coalesce())
    }

    pub fn taken_within(&self, from: SiteId, to: SiteId, known: &Set) -> Result<Predicate> {
        let affine = Cond::from_isl(&self.arrival(from, to)?.gist(known).coalesce())?;
        Ok(Predicate::Affine(affine).and(self.edge_predicate(from, to)))
    }

    /// Whether `poly` is a sum of positive multiples of iterators that start at 0 or at such a sum.
    pub fn is_plainly_non_negative(&self, poly: &Poly, site: SiteId) -> bool {
        let start = |depth: usize| {
            self.graph.sites[site].loops.get(depth).and_then(|own| self.control.starts.get(own))
        };
        poly.terms().all(|(monomial, factor)| {
            let positive = |atom: &Atom| {
                matches!(atom, Atom::Iter(depth) if start(*depth).is_some_and(|start| self.is_plainly_non_negative(start, site)))
            };
            factor > 0 && monomial.iter().all(positive)
        })
    }
}
