//! The part of the guard that looks at the entries of tables.

use super::code::{LoopKind, Rvalue, Step};
use super::guard::Progress;
use super::layout::require_heap;
use super::writer::Writer;
use crate::int::{Ast, Cond, Instances, Interval, Poly, apart};
use crate::isl::{Dim, Map};
use crate::model::{Model, Reason, Span};
use crate::options::Options;
use crate::refusal::Result;
use crate::target::Target;

type OnInstance<'a, W> = dyn FnMut(&mut W, usize, &[Poly]) -> Result<()> + 'a;

/// What the guard notes of each row.
pub const PIECE_BYTES: i128 = 24;

fn pieces(model: &Model) -> Poly {
    model.spans.iter().map(Span::pieces).sum()
}

/// Whether the list of so many pieces lies on the stack.
pub fn sorts_on_stack(pieces: &Poly, target: &Target) -> bool {
    pieces.as_constant().is_some_and(|count| count * PIECE_BYTES <= target.stack_bytes() / 2)
}

/// The list of rows is freed before anything else is allocated, so it has the cap to itself.
pub fn require_room_to_sort(model: &mut Model, target: &Target, options: &Options) -> Result<()> {
    let bytes = pieces(model) * PIECE_BYTES;
    if bytes.is_zero() || sorts_on_stack(&pieces(model), target) {
        Ok(())
    } else {
        require_heap(model, &bytes, target, options)
    }
}

impl Writer<'_> {
    pub fn separation(&mut self, progress: &mut Progress) -> Result<()> {
        let (spans, lengths) = (&self.model.spans, &self.model.row_lengths);
        // Up to the first length that differs, no check fires, so the original loads them too.
        let tables: Vec<_> = lengths.iter().map(|own| (own.table, &own.loads)).collect();
        let is_same =
            |index: usize, length| Cond::zero(length - Poly::param(lengths[index].length));
        self.bind_all(
            &Vec::from_iter(lengths.iter().map(|own| Poly::param(own.length))),
            progress,
        )?;
        self.check_entries(&tables, &is_same, Reason::RowsAlike, progress)?;
        for span in spans {
            self.bind_all([&span.bytes.low, &span.bytes.high], progress)?;
            if let Some(rows) = &span.rows {
                self.bind_all([&rows.count, &Poly::param(rows.table)], progress)?;
                self.bind_all(
                    rows.levels.iter().flat_map(|own| [&own.first, &own.count]),
                    progress,
                )?;
            }
        }
        if !spans.is_empty() {
            self.secure_tables(progress)?;
            let has_rows = spans.iter().any(|span| span.rows.is_some());
            self.push(Step::Separate(
                spans.clone(),
                if has_rows { Reason::RowsApart } else { Reason::ArraysApart },
            ));
        }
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
        let (mut tables, mut bytes) = (Vec::new(), Vec::new());
        for span in spans.iter().filter(|span| span.written && !steering.is_empty()) {
            match &span.rows {
                Some(rows) => {
                    tables.push((rows.table, &rows.loads));
                    bytes.push(&span.bytes);
                }
                None => self.require(&misses(&span.bytes), &Reason::RowsApart, progress)?,
            }
        }
        let is_apart = |index: usize, row: Poly| {
            misses(&Interval {
                low: row.clone() + &bytes[index].low,
                high: row + &bytes[index].high,
            })
        };
        self.check_entries(&tables, &is_apart, Reason::RowsApart, progress)
    }

    /// Requires `condition` of a table's index and each of its entries, in the order in which the
    /// original first loads them.
    fn check_entries(
        &mut self,
        tables: &[(u32, &Map)],
        condition: &dyn Fn(usize, Poly) -> Cond,
        reason: Reason,
        progress: &mut Progress,
    ) -> Result<()> {
        let Some((_, first)) = tables.first() else { return Ok(()) };
        let vars: Vec<_> = (0..first.dim(Dim::Out)?).map(|_| self.new_var()).collect();
        let schedules: Vec<_> = tables.iter().map(|(_, loads)| loads.lexmin().coalesce()).collect();
        let context = &self.model.context;
        let visits = crate::int::generate(&Instances {
            schedules: &schedules,
            vars: &vars,
            context,
            atomic: false,
        })?;
        let entry = self.new_var();
        self.confine(entry, [&Poly::from(i128::from(i64::MAX))]);
        let steps = self.body(|writer| {
            writer.visit(&visits, &mut |writer, index, offset| {
                let loaded = writer.define(Rvalue::RowAddress(tables[index].0, offset[0].clone()));
                writer.push(Step::Take(entry, loaded));
                writer.check(condition(index, Poly::var(entry)), reason.clone());
                Ok(())
            })
        })?;
        self.bind_all(
            &Vec::from_iter(tables.iter().map(|(table, _)| Poly::param(*table))),
            progress,
        )?;
        self.bind_for(&steps, progress)?;
        steps.into_iter().for_each(|step| self.push(step));
        Ok(())
    }

    /// Plain loops that call `instance` with the index and the coordinates of each instance.
    fn visit(&mut self, nodes: &[Ast], instance: &mut OnInstance<Self>) -> Result<()> {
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
}
