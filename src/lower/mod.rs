//! From a checked schedule to the guard and the new loops.

mod borders;
mod code;
mod coverage;
mod edges;
mod guard;
mod kernel;
mod layout;
mod loops;
mod packing;
mod parallel;
mod self_check;
mod values;
mod writer;

pub use code::{Address, Base, Code, LoopKind, Register, Rvalue, Shape, Step, Temp};
pub use guard::PIECE_BYTES;
pub use self_check::{Scan, SelfCheck};

use crate::int::Atom;
use crate::model::{ArrayId, Model};
use crate::options::Options;
use crate::refusal::{Refusal, Result};
use crate::schedule::{Schedule, inside};
use crate::storage::Folding;
use crate::target::Target;
use borders::Border;
use std::collections::BTreeMap;
use writer::Writer;

/// Adds to the model the parameters and requirements that the new code brings.
pub fn lower(
    model: &mut Model,
    schedule: &Schedule,
    foldings: &[(ArrayId, Folding)],
    target: &Target,
    options: &Options,
) -> Result<Code> {
    let layout = layout::Layout::new(model, &schedule.tree, foldings, target, options)?;
    guard::require_room_to_sort(model, target, options)?;
    let worthwhile = guard::thresholds(model, schedule, options)?;
    // Each statement is its interior from here on, and its whole self follows the others.
    let (mut split, mut borders) = (inside(model, &schedule.interiors), BTreeMap::new());
    for (&statement, interior) in &schedule.interiors {
        let border =
            Border { statement: split.statements.len(), interior: interior.instances.clone() };
        borders.insert(statement, border);
        split.statements.push(model.statements[statement].clone());
    }
    let mut writer = Writer::new(&split, target, &layout, foldings, worthwhile.threads);
    writer.borders = borders;
    let (body, results) = writer.nest(&schedule.tree)?;

    writer.check_size()?;
    let mut overflows = false;
    for step in &body {
        step.walk(&mut |step| {
            for (poly, exact) in step.polys() {
                // A quotient or an extreme needs its operands whole even where the rest may wrap.
                let range = |atom: &Atom| writer.magnitude(atom);
                let inexact = |atom: &Atom| {
                    atom.varies()
                        && !matches!(atom, Atom::Var(_))
                        && !writer.model.is_address(atom)
                        && crate::int::Poly::from(atom.clone()).magnitude(&range) >= 1 << 62
                };
                overflows |=
                    if exact { poly.magnitude(&range) >= 1 << 62 } else { poly.mentions(&inexact) };
            }
        });
    }
    if overflows {
        return Err(Refusal::limit("the bounds of the new loops might not fit 64 bits"));
    }
    let guard = writer.guard(&worthwhile.nest, &body)?;
    Ok(Code { guard, body, results, vector_bits: writer.vector_bits, jams: writer.jams })
}
