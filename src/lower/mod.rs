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
mod print;
mod self_check;
mod values;
mod writer;

pub use code::{Address, Base, Code, LoopKind, Register, Rvalue, Shape, Step, Temp};
pub use guard::PIECE_BYTES;
pub use self_check::{Scan, SelfCheck};

use crate::int::Atom;
use crate::options::Options;
use crate::plan::{Plan, inside};
use crate::refusal::{Cause, Result};

use crate::target::Target;
use borders::Border;
use std::collections::BTreeMap;
use writer::Writer;

pub fn lower(plan: &Plan, target: &Target, options: &Options) -> Result<Code> {
    let mut program = plan.program.clone();
    let model = &mut program;
    let layout = layout::Layout::new(model, plan, target, options)?;
    guard::require_room_to_sort(model, target, options)?;
    let worthwhile = guard::thresholds(model, plan, target, options)?;
    // Each statement is its interior from here on, and its whole self follows the others.
    let (mut split, mut borders) = (inside(model, &plan.interiors), BTreeMap::new());
    for (&statement, interior) in &plan.interiors {
        let border =
            Border { statement: split.statements.len(), interior: interior.instances.clone() };
        borders.insert(statement, border);
        split.statements.push(model.statements[statement].clone());
    }
    let mut writer = Writer::new(&split, target, &layout, worthwhile.threads);
    writer.borders = borders;
    let (body, results) = writer.nest(&plan.tree)?;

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
        return Err(Cause::WideBounds.into());
    }
    let guard = writer.guard(&worthwhile.nest, &body)?;
    writer.pay_for_emission()?;
    Ok(Code { program, guard, body, results, vector_bits: writer.vector_bits, jams: writer.jams })
}
