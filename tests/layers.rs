//! No module of the core uses one that uses it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type Uses = BTreeMap<String, BTreeSet<String>>;

/// The code of a file, or of all files below a folder, without comment lines.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// The modules that a path names first, given what follows its `crate::`.
fn heads(rest: &str) -> Vec<String> {
    let name = |text: &str| -> String {
        text.trim_start().chars().take_while(|&own| own.is_alphanumeric() || own == '_').collect()
    };
    let (mut names, mut depth) = (Vec::new(), 0);
    for (position, character) in rest.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (depth, character) {
            (0, _) if position == 0 => return vec![name(rest)],
            (0, _) => break,
            (1, '{' | ',') => names.push(name(&rest[position + 1..])),
            _ => {}
        }
    }
    names
}

/// The modules that are on a circle, or use one that is.
fn tangled(mut uses: Uses) -> Uses {
    let is_free = |uses: &Uses, module: &String| {
        uses[module].iter().all(|used| used == module || !uses.contains_key(used))
    };
    while let Some(free) = uses.keys().find(|module| is_free(&uses, module)).cloned() {
        uses.remove(&free);
        uses.values_mut().for_each(|used| _ = used.remove(&free));
    }
    uses
}

fn uses(code: &str) -> BTreeSet<String> {
    code.split("crate::").skip(1).flat_map(heads).collect()
}

#[test]
fn the_modules_form_no_circle() {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap();
    let modules: Uses = entries
        .map(|entry| entry.unwrap().path())
        .map(|path| (path.file_stem().unwrap().to_string_lossy().into(), uses(&code(&path))))
        .collect();
    assert!(modules["search"].contains("cost"));
    assert!(
        ["search", "deps", "storage", "cost"].iter().all(|own| !modules["verify"].contains(*own))
    );
    assert_eq!(tangled(modules), Uses::new());
}

#[test]
fn a_circle_is_found() {
    let modules =
        [("a", "use crate::{c::{d, e}, b};"), ("b", "crate::a::f()"), ("c", "crate::c::g")];
    let circle = tangled(modules.map(|(name, code)| (name.into(), uses(code))).into());
    assert_eq!(Vec::from_iter(circle.keys()), ["a", "b"]);
}
