//! The loops that the user's annotations and options leave to Orthant.
//!
//! An annotation belongs to a function, and the inliner drops it. So it is copied, as a hint of the
//! same name, onto the function's loops: at the start of the pipeline, and again once the function's
//! own callees have been inlined.

use crate::llvm::Unit;
use orthant_core::options::Options;

const ON: &str = "orthant.on";
const OFF: &str = "orthant.off";

pub fn copy_annotations_to_loops(unit: &Unit) {
    for mark in unit.annotations().iter().filter(|text| [ON, OFF].contains(&text.as_str())) {
        for block in unit.function.blocks_in_order() {
            if unit.loops_around(block).first() == Some(&block) {
                unit.add_loop_hint(block, mark);
            }
        }
    }
}

/// Whether `only` and `skip` let the function through.
pub fn selects_function(unit: &Unit, options: &Options) -> bool {
    let (symbol, plain) = (unit.function.name(), unit.plain_names());
    options.selects(&plain.iter().chain([&symbol]).map(String::as_str).collect::<Vec<_>>())
}

/// Whether a loop with these hints, in a function with these annotations, may be changed.
pub fn selects_loop(hints: &[String], annotations: &[String], options: &Options) -> bool {
    let has = |mark: &str| hints.iter().chain(annotations).any(|text| text == mark);
    !has(OFF) && (has(ON) || !options.marked_only)
}
