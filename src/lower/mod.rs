//! From a checked schedule to the guard and the new loops.

mod borders;
mod carried;
mod code;
mod coverage;
mod dots;
mod edges;
mod gates;
mod guard;
mod kernel;
pub mod lanes;
mod layout;
mod loops;
mod packing;
mod parallel;
mod print;
mod rows;
mod self_check;
mod thresholds;
mod values;
mod writer;

pub use code::{
    Address, Base, Code, Logic, LoopKind, Register, Rvalue, Selector, Shape, Step, Temp, Version,
};
pub use rows::{PIECE_BYTES, sorts_on_stack};
pub use self_check::{Scan, SelfCheck};

use crate::cost::Choice;
use crate::int::Atom;
use crate::options::{Choose, Options};
use crate::plan::{Plan, inside};
use crate::refusal::{Cause, Result};

use crate::target::Target;
use borders::Border;
use std::collections::BTreeMap;
use writer::Writer;

/// The plan's loops, as yet without a guard.
pub fn version(plan: &Plan, target: &Target, options: &Options) -> Result<Version> {
    let mut program = plan.program.clone();
    let model = &mut program;
    let layout = layout::Layout::new(model, plan, target, options)?;
    rows::require_room_to_sort(model, target, options)?;
    let threads_worthwhile = if options.force || !options.parallel {
        true.into()
    } else {
        thresholds::for_threads(plan, target)?
    };
    // Each statement is its interior from here on, and its whole self follows the others.
    let (mut split, mut borders) = (inside(model, &plan.interiors), BTreeMap::new());
    for (&statement, interior) in &plan.interiors {
        let border =
            Border { statement: split.statements.len(), interior: interior.instances.clone() };
        borders.insert(statement, border);
        split.statements.push(model.statements[statement].clone());
    }
    let mut writer = Writer::new(&split, target, &layout, threads_worthwhile);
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
    writer.pay_for_emission()?;
    let Writer { vector_bits, jams, .. } = writer;
    let (purpose, heap_bytes) = (plan.purpose.clone(), layout.heap_bytes);
    Ok(Version {
        program: Some(program),
        purpose,
        guard: Vec::new(),
        body,
        results,
        vector_bits,
        jams,
        heap_bytes,
    })
}

/// Puts the guard in front of the versions. All their programs extend that of `plan`'s model alike.
pub fn guarded(
    plan: &Plan,
    mut versions: Vec<Version>,
    choice: Option<Choice>,
    target: &Target,
    options: &Options,
) -> Result<Code> {
    let (layout, mut progress) = (layout::Layout::default(), guard::Progress::default());
    let mut program = plan.program.clone();
    rows::require_room_to_sort(&mut program, target, options)?;
    let mut writer = Writer::new(&program, target, &layout, true.into());
    let threshold = writer.body(|writer| {
        choice.iter().try_for_each(|choice| writer.threshold(choice, options.force, &mut progress))
    })?;
    let guard = writer.body(|writer| {
        writer.requirements(&mut progress)?;
        choice.iter().try_for_each(|choice| writer.other_inputs(choice, &mut progress))
    })?;
    let separation = writer.body(|writer| writer.separation(&mut progress))?;
    for version in &mut versions {
        let (mut writer, mut progress) =
            (Writer::new(version.model(), target, &layout, true.into()), progress.clone());
        version.guard = writer.body(|writer| {
            writer.provide(&version.body, version.heap_bytes.as_ref(), &mut progress)
        })?;
    }
    let is_timed = options.choose == Choose::Measure
        && target.has_clock
        && !options.self_check
        && !plan.program.has_loose_results;
    let selector = choice.and_then(|Choice { lengths, sampled, work, routine, .. }| {
        Some(Selector {
            inputs: lengths.len() as u32 + u32::from(sampled.is_some()),
            work,
            routine: routine?,
            is_timed,
        })
    });
    Ok(Code { threshold, guard, selector, separation, versions })
}
