//! Value-based dataflow: for each instance of an access, the write whose value it finds.

use super::conflicts;
use crate::int::function;
use crate::isl::Map;
use crate::model::{Access, Mode, Model};
use crate::refusal::Result;

pub struct Source {
    /// The position of the write among the uses.
    pub write: usize,
    /// From instances of the access to instances of the write.
    pub instance: Map,
}

/// The last certain write among `uses` before each instance of `access` that has one.
pub fn sources(
    model: &Model,
    uses: &[(usize, Access)],
    access: &(usize, Access),
) -> Result<Vec<Source>> {
    let time = |statement: usize| {
        function(model.statements[statement].depth(), &model.original_time(statement))
    };
    let mut candidates = Vec::new();
    for (position, write) in uses.iter().enumerate().filter(|(_, each)| each.1.mode == Mode::Write)
    {
        let earlier = conflicts(model, write, access).reverse();
        if !earlier.is_empty()? {
            candidates.push((position, time(write.0), earlier));
        }
    }
    let times = candidates.iter().map(|(_, time, earlier)| earlier.apply_range(time));
    let Some(latest) =
        times.reduce(|all, more| all.union(&more)).map(|all| all.coalesce().lexmax())
    else {
        return Ok(Vec::new());
    };
    let mut found = Vec::new();
    for (write, time, _) in candidates {
        let instance = latest.apply_range(&time.reverse()).coalesce();
        if !instance.is_empty()? {
            found.push(Source { write, instance });
        }
    }
    Ok(found)
}
