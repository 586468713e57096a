//! The stored cases. `tests/cases/dump` writes them from the sources beside them.

use orthant_core::replay::{self, Stage};
use std::path::{Path, PathBuf};

pub fn path(case: &str, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(case).with_extension(extension)
}

pub fn read(case: &str) -> String {
    std::fs::read_to_string(path(case, "ron")).expect("a stored case")
}

pub fn show(case: &str, stage: Stage) -> String {
    replay::show(&read(case), stage).unwrap_or_else(|problem| panic!("{case}: {problem}"))
}
