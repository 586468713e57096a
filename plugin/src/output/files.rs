//! The files of the options `export`, `dump` and `report`. One that cannot be written is a warning.

use super::remarks::Remark;
use crate::lift::{Lifted, function_name};

use orthant_core::report::page::{self, Section};
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// A part of a file name that is safe on any system.
fn safe(text: &str) -> String {
    const LONGEST: usize = 80;
    text.chars().take(LONGEST).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

fn stem(source: &Path) -> String {
    safe(&source.file_stem().unwrap_or_default().to_string_lossy())
}

fn write(lifted: &Lifted, folder: &Path, name: &str, fill: impl FnOnce(&Path) -> io::Result<()>) {
    let path = folder.join(name);
    if let Err(error) = fs::create_dir_all(folder).and_then(|()| fill(&path)) {
        lifted.unit.warn(&format!("orthant: cannot write {}: {error}", path.display()));
    }
}

/// A file for each nest that has a text.
pub fn per_nest<'t>(
    lifted: &Lifted,
    texts: impl Iterator<Item = &'t Option<String>>,
    folder: &Path,
    extension: &str,
) {
    let (source, function) = (lifted.unit.function.source_file(), &lifted.function.name);
    // Tells apart files of one name in different folders, and names that were cut short.
    let hash = crc32fast::hash(format!("{source}\0{function}").as_bytes());
    for (index, text) in texts.enumerate() {
        if let Some(text) = text {
            let name = format!(
                "{}.{}.{index}.{hash:08x}.{extension}",
                stem(source.as_ref()),
                safe(function)
            );
            write(lifted, folder, &name, |path| fs::write(path, text));
        }
    }
}

fn section<'a>(lifted: &Lifted, remark: &Remark<'a>) -> Section<'a> {
    let start = lifted.loop_place(remark.nest);
    let source = start.and_then(|start| {
        let same_file = |nest| lifted.loop_place(nest).filter(|own| own.path() == start.path());
        let nests = remark.outcome.nests.iter();
        let last =
            nests.filter_map(|&nest| Some(lifted.last_line(nest, same_file(nest)?))).max()?;
        let text = fs::read(start.path()).ok()?;
        let text = String::from_utf8_lossy(&text);
        let lines = (1..=last).zip(text.lines().map(String::from));
        Some(lines.skip(start.line() as usize - 1).collect())
    });
    let culprit = remark.place.zip(start).filter(|(place, start)| place.path() == start.path());
    Section {
        function: function_name(&lifted.function.name),
        file: start.map(|start| start.file().display().to_string()),
        line: start.map_or(0, |start| start.line()),
        source: source.unwrap_or_default(),
        marked_line: culprit
            .filter(|_| remark.name == "Unsupported")
            .map(|(place, _)| place.line()),
        optimized: remark.outcome.result.is_ok(),
        message: remark.message(),
        details: remark.outcome.descriptions.page.as_ref(),
    }
}

/// Adds the function's nests to the page of its source file, which the first function starts anew.
pub fn extend_page(lifted: &Lifted, remarks: &[Remark], folder: &Path) {
    /// Also keeps threads from writing at the same time.
    static STARTED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let sections: Vec<_> = remarks
        .iter()
        .filter(|remark| remark.nest == remark.outcome.nests[0])
        .map(|remark| section(lifted, remark))
        .collect();
    if sections.is_empty() {
        return;
    }
    let module = lifted.unit.function.source_file();
    let unit = lifted.unit.function.unit_path().unwrap_or_else(|| module.clone().into());
    // rustc appends `/@/` and the name of the code generation unit to the crate's root.
    let source: PathBuf = unit.iter().take_while(|&part| part != "@").collect();
    let source = std::path::absolute(&source).unwrap_or(source);
    // Full LTO runs the pass again at link time, on what the compiler has left.
    let stage = if module == "ld-temp.o" { ".link" } else { "" };
    let hash = crc32fast::hash(source.as_os_str().as_encoded_bytes());
    write(lifted, folder, &format!("{}{stage}.{hash:08x}.html", stem(&source)), |path| {
        let html = page::sections(&sections).map_err(io::Error::other)?;
        let mut started = STARTED.lock().unwrap_or_else(PoisonError::into_inner);
        if started.insert(path.into()) {
            let title = source.file_name().unwrap_or_default().to_string_lossy();
            fs::write(path, page::head(&title).map_err(io::Error::other)?)?;
        }
        fs::OpenOptions::new().append(true).open(path)?.write_all(html.as_bytes())
    });
}
