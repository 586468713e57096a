//! Where nests and instructions stand in the user's source.

use super::Lifted;
use crate::llvm::{Block, Place};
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
        let start = self.loop_range(nest)[0];
        let own = start.and_then(users_own).or(start).filter(|place| place.line() > 0);
        // A loop that the host has made or merged has no line of its own.
        let blocks = self.function.loops[nest].blocks.iter();
        let mut values = blocks.flat_map(|&block| &self.function.blocks[block].values);
        own.or_else(|| values.find_map(|&value| self.value_place(value)))
            .or_else(|| self.loop_place(self.function.loops[nest].parent?))
            .or_else(|| self.unit.function.first_line().filter(|place| place.line() > 0))
    }

    /// How often the busiest loop of the nest has repeated, if the build has a profile.
    pub fn heat(&self, nest: LoopId) -> Option<(u64, Block)> {
        let loops = self.function.loops[nest]
            .blocks
            .iter()
            .filter_map(|&own| self.function.blocks[own].innermost);
        let counted = loops
            .map(|own| self.header(own))
            .filter_map(|own| Some((self.unit.profile_count(own)?, own)));
        counted.max_by_key(|(count, _)| *count)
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
