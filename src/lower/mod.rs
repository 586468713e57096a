//! From a checked schedule to the guard and the new loops.

mod code;
mod coverage;
mod edges;
mod guard;
mod kernel;
mod layout;
mod loops;
mod packing;
mod self_check;
mod values;
mod writer;

pub use code::{Address, Base, Code, LoopKind, Register, Rvalue, Shape, Step, Temp};
pub use self_check::{Scan, SelfCheck};

use crate::int::Atom;
use crate::model::{ArrayId, Model};
use crate::options::Options;
use crate::refusal::{Refusal, Result};
use crate::schedule::Schedule;
use crate::storage::Folding;
use crate::target::Target;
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
    let worthwhile = guard::thresholds(model, schedule, options)?;
    let mut writer = Writer::new(model, &layout, foldings, worthwhile.threads);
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
    Ok(Code { guard, body, results, classes: layout.classes, vector_bits: writer.vector_bits })
}
