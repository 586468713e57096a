//! Innermost loops in three stretches: up to the statements' interiors, through them, and after.

use super::loops::Slice;
use super::writer::Writer;
use crate::int::function;
use crate::isl::{Dim, Map, Set};
use crate::plan::Loop;
use crate::refusal::Result;

/// The part of a statement outside its interior.
pub struct Border {
    /// The statement that does its work. It is right in the interior too.
    pub statement: usize,
    pub interior: Set,
}

impl Writer<'_> {
    /// The instances in `slice` that the statement does itself, and does not leave to its border.
    pub fn interior(&self, statement: usize, slice: &Slice) -> Set {
        let all = slice.instances[&statement].clone();
        let border = self.borders.get(&statement);
        border.into_iter().fold(all, |all, border| all.intersect(&border.interior))
    }

    /// `slice` before, in and after the interval of `level` that the interiors of `split` share.
    pub fn stretches(
        &self,
        level: &Loop,
        split: &[usize],
        slice: &Slice,
    ) -> Result<Option<[Slice; 3]>> {
        let statements = level.body.statements();
        let time = |own: usize| function(self.model.statements[own].depth(), [&level.plane[&own]]);
        let interval = |&own: &usize| {
            let times = self.interior(own, slice).apply(&time(own)).remove_divs();
            Set::from_basic_set(&times.simple_hull())
        };
        let Some(middle) = split.iter().map(interval).reduce(|a, b| a.intersect(&b)) else {
            return Ok(None);
        };
        if middle.intersect_params(&slice.context).is_empty()? {
            return Ok(None);
        }
        let middle = middle.gist_params(&slice.context);
        let later = Map::everything(1, 1).order_le(Dim::In, 0, Dim::Out, 0);
        let onward = middle.apply(&later).remove_divs();
        let stretches = [onward.complement(), middle.clone(), onward.subtract(&middle)];
        Ok(Some(stretches.map(|times| {
            let within = |&own: &usize| {
                let instances = times.apply(&time(own).reverse());
                (own, slice.instances[&own].intersect(&instances).coalesce())
            };
            let instances = statements.iter().map(within).collect();
            Slice { instances, context: slice.context.clone() }
        })))
    }
}
