//! The files of the options `export` and `dump`. One that cannot be written is a warning.

use crate::lift::Lifted;
use crate::llvm::Unit;
use std::fs;
use std::io;
use std::path::Path;

/// A part of a file name that is safe on any system.
fn safe(text: &str) -> String {
    const LONGEST: usize = 80;
    text.chars().take(LONGEST).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

pub fn stem(source: &Path) -> String {
    safe(&source.file_stem().unwrap_or_default().to_string_lossy())
}

pub fn write(unit: &Unit, folder: &Path, name: &str, fill: impl FnOnce(&Path) -> io::Result<()>) {
    let path = folder.join(name);
    if let Err(error) = fs::create_dir_all(folder).and_then(|()| fill(&path)) {
        unit.warn(&format!("orthant: cannot write {}: {error}", path.display()));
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
            write(lifted.unit, folder, &name, |path| fs::write(path, text));
        }
    }
}
