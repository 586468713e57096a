//! Where nests and instructions stand in the user's source.

use super::Lifted;
use crate::llvm::Place;
use orthant_core::ir::{LoopId, ValueId};

/// Parts of the paths at which compilers and package managers keep their libraries.
const LIBRARIES: [&str; 7] = [
    "/usr/include/",
    "/usr/local/include/",
    "/include/c++/",
    "/lib/clang/",
    "/rustc/",
    "/rustlib/src/",
    "/registry/src/",
];

pub fn is_in_library(place: Place) -> bool {
    let path = place.path();
    LIBRARIES.iter().any(|part| path.to_string_lossy().contains(part))
}

/// The innermost of the place and its inlined calls that is the user's own.
fn users_own(place: Place) -> Option<Place> {
    place.with_callers().find(|&each| each.line() > 0 && !is_in_library(each))
}

impl Lifted<'_> {
    fn loop_range(&self, nest: LoopId) -> [Option<Place>; 2] {
        self.unit.loop_range(self.block(self.function.loops[nest].header))
    }

    /// Where the loop starts: in a library only if no code of the user's is around it.
    pub fn loop_place(&self, nest: LoopId) -> Option<Place> {
        let start = self.loop_range(nest)[0]?;
        users_own(start).or(Some(start)).filter(|place| place.line() > 0)
    }

    pub fn value_place(&self, value: ValueId) -> Option<Place> {
        users_own(self.value(value).place()?)
    }

    /// The last line of the loop that starts at `start`.
    pub fn last_line(&self, nest: LoopId, start: Place) -> u32 {
        // A callee in the same file may stand further down; only the loop's own function counts.
        let (depth, path) = (start.with_callers().count(), start.path());
        let blocks = self.function.loops[nest].blocks.iter();
        let places = blocks
            .flat_map(|&block| self.block(block).instructions())
            .filter_map(|instruction| instruction.place())
            .chain(self.loop_range(nest)[1]);
        places
            .filter_map(|place| {
                place.with_callers().find(|each| each.with_callers().count() == depth)
            })
            .filter(|place| place.path() == path)
            .fold(start.line(), |last, place| last.max(place.line()))
    }

    /// `function (file:line)`, as the running program names a nest.
    pub fn label(&self, nest: LoopId) -> String {
        let name = super::function_name(&self.function.name);
        match self.loop_place(nest) {
            Some(place) => format!("{name} ({}:{})", place.file().display(), place.line()),
            None => {
                format!("{name} ({}, loop {})", self.unit.function.source_file(), nest.index() + 1)
            }
        }
    }
}
