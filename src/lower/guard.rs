//! The guard: parameters and requirements, each as early as it can be and no earlier than it may.
//!
//! Every condition is evaluated in as many bits as its largest intermediate value can need, so the
//! guard cannot overflow.

use super::code::{LoopKind, Rvalue, Step};
use super::layout::require_heap;
use super::values::Instance;
use super::writer::Writer;
use crate::cost::LEAST_INSTANCES;
use crate::int::{Ast, Atom, Cond, Instances, Interval, Poly, apart, bounds};
use crate::ir::Type;
use crate::isl::Dim;
use crate::limits::PARAMETER_MAGNITUDE;
use crate::model::{Model, Node, Reason, Span, Storage};
use crate::options::Options;
use crate::plan::{Plan, Role, linear};
use crate::refusal::{Cause, Result};
use crate::target::Target;
use std::cell::RefCell;
use std::collections::BTreeSet;

const LEAST_INNER_LENGTH: i128 = 8;
/// Sorting a row among the others has to be repaid by so many saved cycles. The estimate of those
/// is for large inputs, so it also takes a least number of instances.

const INSTANCES_PER_ROW: f64 = 256.0;
/// What the guard notes of each row.
pub const PIECE_BYTES: i128 = 24;

pub struct Thresholds {
    /// The cheapest tests come first.
    pub nest: Vec<Cond>,
    pub threads: Cond,
}

fn pieces(model: &Model) -> Poly {
    model.spans.iter().map(Span::pieces).sum()
}

/// The list of rows is freed before anything else is allocated, so it has the cap to itself.
pub fn require_room_to_sort(model: &mut Model, target: &Target, options: &Options) -> Result<()> {
    let bytes = pieces(model) * PIECE_BYTES;
    if bytes.is_zero() { Ok(()) } else { require_heap(model, &bytes, target, options) }
}

/// The sizes below which the original loops, or a single thread, are faster.
pub fn thresholds(
    model: &mut Model,
    plan: &Plan,
    target: &Target,
    options: &Options,
) -> Result<Thresholds> {
    if options.force {
        return Ok(Thresholds { nest: Vec::new(), threads: true.into() });
    }
    let statement = model.statements[plan.busiest].clone();
    let lengths = (0..statement.depth())
        .map(|dim| Ok(bounds(&statement.domain, dim)?.length()))
        .collect::<Result<Vec<_>>>()?;
    let (_, path) = plan
        .tree
        .paths()
        .into_iter()
        .find(|(own, _)| *own == plan.busiest)
        .expect("it is scheduled");
    let kernel = path
        .iter()
        .find_map(|level| if let Role::Run(kernel) = &level.role { Some(kernel) } else { None });
    let mut nest = Vec::new();
    for level in &path {
        let least = match (&level.role, kernel) {
            (Role::Jam, Some(kernel)) => kernel.height,
            (Role::Lanes, Some(kernel)) => kernel.width,
            (Role::Inner(carry), _) if carry.is_parallel() => LEAST_INNER_LENGTH,
            _ => continue,
        };
        let own = linear(&level.plane[&plan.busiest], lengths.len())
            .iter()
            .rposition(|&factor| factor != 0);
        nest.extend(
            own.map(|dim| Cond::at_most(least, &lengths[dim]))
                .filter(|test| test.as_bool().is_none()),
        );
    }
    // Clamped, so that the product of all lengths stays small.
    let at_least = |work: i128| {
        let product = lengths.iter().fold(Poly::from(1), |product, length| {
            Poly::min([
                product * Poly::min([Poly::max([length.clone(), 0.into()]), work.into()]),
                work.into(),
            ])
        });
        Cond::at_most(work, product)
    };
    nest.push(at_least(LEAST_INSTANCES));
    if !model.spans.is_empty() {
        let instances = lengths
            .iter()
            .fold(Poly::from(1), |product, length| product * model.abbreviate(length.clone()));
        let per_row =
            (target.costs.row_check_cycles / plan.saved_cycles).clamp(INSTANCES_PER_ROW, 1e6);
        nest.push(Cond::at_most(pieces(model) * per_row as i128, instances));
    }
    if nest.iter().any(|test| test.as_bool() == Some(false)) {
        return Err(Cause::TooShort.into());
    }
    Ok(Thresholds { nest, threads: at_least(target.costs.threaded_instances as i128) })
}

fn params_in<'p>(polys: impl IntoIterator<Item = &'p Poly>) -> BTreeSet<u32> {
    let found = RefCell::new(BTreeSet::new());
    for poly in polys {
        poly.mentions(&|atom| {
            if let Atom::Param(index) = atom {
                found.borrow_mut().insert(*index);
            }
            false
        });
    }
    found.into_inner()
}

fn params_of(steps: &[Step]) -> BTreeSet<u32> {
    let mut used = BTreeSet::new();
    for step in steps {
        step.walk(&mut |step| {
            used.extend(params_in(step.polys().into_iter().map(|(poly, _)| poly)));
            if let Step::Define(_, Rvalue::Param(index)) = step {
                used.insert(*index);
            }
        });
    }
    used
}

/// What the guard has done so far.
#[derive(Default)]
struct Progress {
    started: BTreeSet<u32>,
    bound: BTreeSet<u32>,
    checked: BTreeSet<Cond>,
}

impl Writer<'_> {
    pub fn guard(&mut self, worthwhile: &[Cond], body: &[Step]) -> Result<Vec<Step>> {
        let mut used = params_in(&self.layout.heap_bytes);
        for span in &self.model.spans {
            used.extend(params_in([&span.bytes.low, &span.bytes.high]));
            used.extend(span.rows.iter().flat_map(|rows| params_in([&rows.first, &rows.count])));
        }
        used.extend(self.model.arrays.iter().filter_map(|array| match &array.storage {
            Storage::Memory(memory) => memory.table.map(|_| memory.bases[0]),
            _ => None,
        }));
        used.extend(params_of(body));
        let mut progress = Progress::default();
        self.body(|writer| {
            for condition in worthwhile {
                writer.require(condition, &Reason::Worthwhile, &mut progress)?;
            }
            for requirement in &writer.model.requirements {
                writer.require(&requirement.condition, &requirement.reason, &mut progress)?;
            }
            used.iter().try_for_each(|&index| writer.bind(index, &mut progress))?;
            if !writer.model.spans.is_empty() {
                writer.secure_tables(&mut progress)?;
                writer.push(Step::Separate(writer.model.spans.clone()));
            }
            writer
                .layout
                .heap_bytes
                .iter()
                .for_each(|bytes| writer.push(Step::Allocate(bytes.clone())));
            Ok(())
        })
    }

    fn require(
        &mut self,
        condition: &Cond,
        reason: &Reason,
        progress: &mut Progress,
    ) -> Result<()> {
        if condition.as_bool() == Some(true) || progress.checked.contains(condition) {
            return Ok(());
        }
        params_in(condition.polys())
            .into_iter()
            .try_for_each(|index| self.bind(index, progress))?;
        self.check(condition.clone(), reason.clone());
        progress.checked.insert(condition.clone());
        Ok(())
    }

    /// Which entries of a table exist rests on sizes that a store through a row might change. So the
    /// written rows are visited in the order in which the original loads them, and each is held
    /// against those sizes. Up to the first that meets one, the original reads the same entries.
    fn secure_tables(&mut self, progress: &mut Progress) -> Result<()> {
        let spans = &self.model.spans;
        let steering: Vec<_> =
            spans.iter().filter(|span| span.steers).map(|span| &span.bytes).collect();
        let misses = |bytes: &Interval| Cond::all(steering.iter().map(|other| apart(bytes, other)));
        let mut tables = Vec::new();
        for span in spans.iter().filter(|span| span.written && !steering.is_empty()) {
            match &span.rows {
                Some(rows) => tables.push((rows, &span.bytes)),
                None => self.require(&misses(&span.bytes), &Reason::RowsApart, progress)?,
            }
        }
        let Some((first, _)) = tables.first() else { return Ok(()) };
        let vars: Vec<_> = (0..first.loads.dim(Dim::Out)?).map(|_| self.new_var()).collect();
        let schedules: Vec<_> =
            tables.iter().map(|(rows, _)| rows.loads.lexmin().coalesce()).collect();
        let context = &self.model.context;
        let visits = crate::int::generate(&Instances {
            schedules: &schedules,
            vars: &vars,
            context,
            atomic: false,
        })?;
        let row = self.new_var();
        self.confine(row, [&Poly::from(i128::from(i64::MAX))]);
        let steps = self.body(|writer| {
            writer.visit(&visits, &mut |writer, index, entry| {
                let (rows, bytes) = tables[index];
                let address = writer.define(Rvalue::RowAddress(rows.table, entry[0].clone()));
                writer.push(Step::Take(row, address));
                let [low, high] = [&bytes.low, &bytes.high].map(|end| Poly::var(row) + end);
                writer.check(misses(&Interval { low, high }), Reason::RowsApart);
                Ok(())
            })
        })?;
        params_of(&steps).into_iter().try_for_each(|index| self.bind(index, progress))?;
        steps.into_iter().for_each(|step| self.push(step));
        Ok(())
    }

    /// Plain loops that call `instance` with the index and the coordinates of each instance.
    fn visit(
        &mut self,
        nodes: &[Ast],
        instance: &mut dyn FnMut(&mut Self, usize, &[Poly]) -> Result<()>,
    ) -> Result<()> {
        for node in nodes {
            match node {
                Ast::For { var, first, last, step, body } => {
                    let body = self.body(|writer| writer.visit(body, instance))?;
                    let (first, last) = (first.clone(), last.clone());
                    self.push(Step::For {
                        var: *var,
                        first,
                        last,
                        step: *step,
                        kind: LoopKind::Final,
                        body,
                    });
                }
                Ast::If { condition, then, otherwise } => {
                    self.when(condition.clone(), |writer| writer.visit(then, instance))?;
                    self.when(!condition.clone(), |writer| writer.visit(otherwise, instance))?;
                }
                Ast::Instance { index, coordinates } => instance(self, *index, coordinates)?,
            }
        }
        Ok(())
    }

    fn check(&mut self, condition: Cond, reason: Reason) {
        let bits =
            condition.polys().into_iter().map(|poly| self.bits_for(poly)).max().unwrap_or(64);
        self.push(Step::Require { condition, bits, reason });
    }

    fn bits_for(&self, value: &Poly) -> u32 {
        match value.magnitude(&|atom| self.magnitude(atom)) {
            i128::MAX => 64 * (2 + factors(value)),
            magnitude if magnitude > i64::MAX.into() => 128,
            _ => 64,
        }
    }

    fn bind(&mut self, index: u32, progress: &mut Progress) -> Result<()> {
        if progress.bound.contains(&index) {
            return Ok(());
        } else if !progress.started.insert(index) {
            return Err(Cause::CircularLoad.into());
        }
        let (model, param) = (self.model, &self.model.params[index as usize]);
        param
            .needs
            .iter()
            .try_for_each(|need| self.require(&need.condition, &need.reason, progress))?;
        for node in model.nodes.reachable([param.node]) {
            match &model.nodes[node] {
                Node::Param(inner) => self.bind(*inner, progress)?,
                Node::Index(value, _) => params_in([value])
                    .into_iter()
                    .try_for_each(|inner| self.bind(inner, progress))?,
                _ => {}
            }
        }
        let within = |value: &Poly, limit: i128| {
            Cond::all([Cond::at_most(-limit, value), Cond::at_most(value, limit)])
        };
        let limit = if param.bounded { PARAMETER_MAGNITUDE } else { i64::MAX.into() };
        if let Node::Index(value, Type::INDEX) = &model.nodes[param.node] {
            if value.reach(&|atom| self.magnitude(atom)) > limit {
                self.check(within(value, limit), Reason::NoWrap);
            }
            let temp = self.define(Rvalue::Wide(value.clone(), self.bits_for(value)));
            self.push(Step::Bind(index, temp));
        } else {
            let value = self.node(param.node, &mut Instance::scalar(usize::MAX, Vec::new()))?;
            self.push(Step::Bind(index, value.temp));
            if param.bounded {
                self.push(Step::Require {
                    condition: within(&Poly::param(index), limit),
                    bits: 128,
                    reason: Reason::NoWrap,
                });
            }
        }
        progress.bound.insert(index);
        Ok(())
    }
}

/// A bound on the 64-bit words that the terms of `poly` need, apart from their coefficients.
fn factors(poly: &Poly) -> u32 {
    let of_atom = |atom: &Atom| match atom {
        Atom::Floor(dividend, _) => factors(dividend) + 1,
        Atom::Min(all) | Atom::Max(all) => all.iter().map(factors).max().unwrap_or(0) + 1,
        Atom::Select(select) => {
            select
                .0
                .polys()
                .into_iter()
                .chain([&select.1, &select.2])
                .map(factors)
                .max()
                .unwrap_or(0)
                + 1
        }
        _ => 1,
    };
    poly.terms().map(|(monomial, _)| monomial.iter().map(of_atom).sum()).max().unwrap_or(0)
}
