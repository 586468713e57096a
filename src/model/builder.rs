//! The order in which a model is built, and the state that its phases share.

use super::addresses::{Address, Sweep};
use super::domains::Control;
use super::hoist::Pinned;
use super::obligations::Obligation;
use super::{Model, NodeId, Nodes};
use crate::ir::{Expr, ExprKind, Function, Graph, Host, Kind, Region, SiteId, ValueId};
use crate::isl::Set;
use crate::limits;
use crate::refusal::{Kind as Cause, Result, at_most};
use crate::target::Target;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

pub struct Builder<'a, 'g> {
    pub function: &'a Function,
    pub host: &'a dyn Host,
    pub target: &'a Target,
    pub graph: &'g Graph<'a>,
    pub model: Model<'a>,
    pub control: Control,
    pub obligations: Vec<Obligation>,
    /// The loads that the guard does in place of the nest.
    pub pinned: Vec<Pinned>,
    /// By pointer operand of an access: the access and whether it is the source of a copy.
    pub addresses: BTreeMap<(ValueId, bool), Result<Address>>,
    pub sweeps: BTreeMap<ValueId, Sweep>,
    /// The header PHIs taken to advance by a constant, or not at all.
    pub steady: Vec<ValueId>,
    /// Parameters that are a known multiple of another: the parameter, the other, the factor.
    pub multiples: Vec<(u32, u32, i128)>,
    /// How many invariant minima and maxima have been modelled exactly.
    pub exact_extremes: Vec<NodeId>,
    /// Whether the expression being translated may hoist loads from arrays that the nest writes.
    pub must_be_affine: bool,
    /// How many tables of row pointers are being traced, one through the other.
    pub open_tables: usize,
    invariance: HashMap<ValueId, bool>,
}

pub fn build<'a>(
    function: &'a Function,
    host: &'a dyn Host,
    target: &'a Target,
    region: &'a Region,
) -> Result<Model<'a>> {
    let graph = Graph::new(function, host, region)?;
    at_most(
        limits::INSTRUCTIONS,
        graph.ids().map(|site| graph.values(site).len()).sum(),
        "instructions",
    )?;
    let loops = graph.ids().filter_map(|site| graph.headed_by(site));
    let model = Model {
        function,
        params: Vec::new(),
        nodes: Nodes::default(),
        arrays: Vec::new(),
        statements: Vec::new(),
        context: Set::everything(0).params(),
        requirements: Vec::new(),
        spans: Vec::new(),
        results: Vec::new(),
        reloads_sizes: false,
        marked_locals: Vec::new(),
        counter_names: loops.filter_map(|own| Some((own, host.counter_name(own)?))).collect(),
        next_class: graph.sites.len(),
    };
    let mut builder = Builder {
        function,
        host,
        target,
        graph: &graph,
        model,
        control: Control::default(),
        obligations: Vec::new(),
        pinned: Vec::new(),
        addresses: BTreeMap::new(),
        sweeps: BTreeMap::new(),
        steady: Vec::new(),
        multiples: Vec::new(),
        exact_extremes: Vec::new(),
        must_be_affine: true,
        open_tables: 0,
        invariance: HashMap::new(),
    };
    builder.walk_region()?;
    builder.discharge_obligations()?;
    let cells = builder.form_arrays()?;
    builder.form_statements(&cells)?;
    builder.separate_arrays(&cells)?;
    builder.model.reloads_sizes = builder.pinned.iter().any(|pinned| !pinned.stable);
    Ok(builder.model)
}

impl Builder<'_, '_> {
    /// Runs a translation that may find the code unsupported, in which case it leaves no trace.
    pub fn attempt<T>(
        &mut self,
        translate: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Result<T>> {
        let marks =
            (self.obligations.len(), self.pinned.len(), self.steady.len(), self.multiples.len());
        match translate(self) {
            Err(refusal) if refusal.kind != Cause::Unsupported => Err(refusal),
            Err(refusal) => {
                self.obligations.truncate(marks.0);
                self.pinned.truncate(marks.1);
                self.steady.truncate(marks.2);
                self.multiples.truncate(marks.3);
                Ok(Err(refusal))
            }
            translated => Ok(translated),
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
    pub fn is_invariant(&mut self, value: ValueId) -> bool {
        if let Some(&known) = self.invariance.get(&value) {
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
            Kind::Phi(_) => {
                matches!(self.graph.incoming(value)[..], [(_, only)] if self.is_invariant(only))
            }
            _ => false,
        };
        self.invariance.insert(value, invariant);
        invariant
    }

    pub fn is_invariant_expr(&mut self, expr: &Expr) -> bool {
        !expr.any(&mut |part| match part.kind {
            ExprKind::Recurrence { over, .. } => self.graph.header(over).is_some(),
            ExprKind::Value(value) => !self.is_invariant(value),
            _ => false,
        })
    }
}
