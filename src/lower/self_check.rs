//! For the option `self-check`: loops over exactly the cells that the original nest can write.
//!
//! A bounding box would not do, since the cells between the written ones may not be mapped.

use super::code::Step;
use super::guard::Progress;
use super::layout::Layout;
use super::writer::Writer;
use crate::int::{Ast, Instances, Poly, function};
use crate::ir::{Host, Type, ValueId};
use crate::isl::{Dim, Set};
use crate::model::{ArrayId, Model, Storage};
use crate::refusal::{Cause, Refusal, Result};
use std::collections::BTreeMap;

/// The written cells behind one pointer.
pub struct Scan {
    pub name: String,
    pub ty: Type,
    /// The pointer parameter.
    pub base: u32,
    /// The bytes from there to a cell, with the subscripts as iterators.
    pub offset: Poly,
    /// Visits each cell, in the order of the subscripts.
    pub cells: Vec<Ast>,
    /// An array that nothing reads after the nest is only restored.
    pub compared: bool,
}

pub struct SelfCheck {
    /// Gives the scans their parameters. It runs in front of the plan's guard and repeats its tests.
    pub guard: Vec<Step>,
    pub scans: Vec<Scan>,
    /// The values used after the nest that are compared, with their names.
    pub results: BTreeMap<ValueId, String>,
}

impl SelfCheck {
    /// The cells come from `original`, the model before any change of storage, so that a write which
    /// `model` has lost is missed too.
    pub fn new(
        original: &Model,
        model: &Model,
        host: &dyn Host,
        target: &crate::target::Target,
    ) -> Result<Self> {
        let layout = Layout::default();
        let mut writer = Writer::new(model, target, &layout, true.into());
        let mut scans = Vec::new();
        for array in original.array_ids() {
            scans.extend(writer.scans(original, array)?);
        }
        let mut polys = Vec::new();
        for scan in &scans {
            polys.extend([Poly::param(scan.base), scan.offset.clone()]);
            collect(&scan.cells, &mut polys);
        }
        let uses: Vec<_> = polys.into_iter().map(|poly| Step::Assign(0, poly)).collect();
        let results = model.results.iter().map(|&(value, cell)| {
            let array = &model.arrays[model.nodes[cell].array];
            (value, host.name(value).unwrap_or_else(|| array.name.clone()))
        });
        // An aggregate has padding, which holds anything.
        let plain =
            |(value, _): &(ValueId, _)| !matches!(model.values[value].ty, Type::Other { .. });
        let progress = &mut Progress::default();
        let guard = writer.body(|writer| {
            writer.provide(&uses, None, progress)?;
            writer.separation(progress)
        })?;
        Ok(Self { guard, scans, results: results.filter(plain).collect() })
    }
}

/// Adds every polynomial that `nodes` evaluate.
pub(super) fn collect(nodes: &[Ast], polys: &mut Vec<Poly>) {
    for node in nodes {
        match node {
            Ast::For { first, last, body, .. } => {
                polys.extend([first.clone(), last.clone()]);
                collect(body, polys);
            }
            Ast::If { condition, then, otherwise } => {
                polys.extend(condition.polys().into_iter().cloned());
                collect(then, polys);
                collect(otherwise, polys);
            }
            Ast::Instance { coordinates, .. } => polys.extend_from_slice(coordinates),
        }
    }
}

impl Writer<'_> {
    fn scans(&mut self, original: &Model, id: ArrayId) -> Result<Vec<Scan>> {
        let array = &original.arrays[id];
        let Storage::Memory(memory) = &array.storage else { return Ok(Vec::new()) };
        // An intermediate is written before it is read, so it needs no restoring either.
        let is_intermediate = memory.dead
            && !matches!(&self.model.arrays[id].storage, Storage::Memory(now) if !now.dead);
        let (mut written, mut ty) = (Set::nothing(array.rank), None);
        for (statement, access) in original.uses(id) {
            let cell = &original.nodes[access.cell];
            if !access.writes() || is_intermediate {
                continue;
            } else if cell.pointer.is_some() {
                let name = &array.name;
                return Err(Refusal::from(Cause::SubscriptOnData(name.to_string())));
            } else if !memory.tables.is_empty() {
                let name = &array.name;
                return Err(Refusal::from(Cause::WrittenThroughRows(name.to_string())));
            }
            written = written.union(&original.relation(statement, &access).range());
            let whole = cell.ty.bytes() == array.element_bytes;
            ty = Some(if whole { cell.ty } else { Type::Int(8 * array.element_bytes as u32) });
        }
        let Some(ty) = ty else { return Ok(Vec::new()) };
        let subscripts: Vec<_> = (0..memory.strides.len()).map(Poly::iter).collect();
        let terms =
            subscripts.iter().zip(&memory.strides).map(|(own, stride)| own.clone() * stride);
        let offset = terms.sum::<Poly>() + &memory.shift;
        let vars: Vec<_> = subscripts.iter().map(|_| self.new_var()).collect();
        let scan = |(position, &base): (usize, &u32)| {
            let own = match memory.bases.len() {
                1 => written.clone(),
                _ => written.fix_si(Dim::Out, 0, position).project_out(Dim::Out, 0, 1),
            };
            let own = own.intersect_params(&self.model.context).coalesce();
            let cells = crate::int::generate(&Instances {
                schedules: &[function(vars.len(), &subscripts).intersect_domain(&own)],
                vars: &vars,
                context: &self.model.context,
                atomic: false,
            })?;
            let name = original.params[base as usize].name.clone();
            Ok(Scan { name, ty, base, offset: offset.clone(), cells, compared: !memory.dead })
        };
        memory.bases.iter().enumerate().map(scan).collect()
    }
}
