//! The files of the option `report`: a page and a list of nests for each source file, and an index.
//!
//! Many compilers may share the folder. Each writes only the files of its own source, and then, under
//! a lock, the index from all lists. So the last one to end leaves an index of all.

use super::files::{stem, write};
use super::remarks::Remark;
use crate::lift::{Lifted, function_name};
use crate::llvm::Unit;
use orthant_core::report::index::{self, Entry};
use orthant_core::report::page::{self, Section};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

const LIST: &str = "nests";

/// What this process has done so far. The lock also keeps its threads from writing at once.
static PROGRESS: Mutex<Progress> =
    Mutex::new(Progress { renewed: BTreeSet::new(), is_indexed: true });

struct Progress {
    /// The pages that hold nothing of an earlier build any more.
    renewed: BTreeSet<PathBuf>,
    is_indexed: bool,
}

impl Progress {
    fn renew(&mut self, page: &Path) {
        for old in [page.into(), page.with_extension(LIST)]
            .into_iter()
            .filter(|_| !self.renewed.contains(page))
        {
            self.is_indexed &= fs::remove_file::<PathBuf>(old).is_err();
        }
        self.renewed.insert(page.into());
    }
}

/// The source file of the function, and the name of its page.
fn names(unit: &Unit) -> (PathBuf, String) {
    let module = unit.function.source_file();
    let path = unit.function.unit_path().unwrap_or_else(|| module.clone().into());
    // rustc appends `/@/` and the name of the code generation unit to the crate's root.
    let source: PathBuf = path.iter().take_while(|&part| part != "@").collect();
    let source = std::path::absolute(&source).unwrap_or(source);
    // Full LTO runs the pass again at link time, on what the compiler has left.
    let stage = if module == "ld-temp.o" { ".link" } else { "" };
    let hash = crc32fast::hash(source.as_os_str().as_encoded_bytes());
    let name = format!("{}{stage}.{hash:08x}.html", stem(&source));
    (source, name)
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

fn append(path: &Path, text: &str) -> io::Result<()> {
    File::options().append(true).create(true).open(path)?.write_all(text.as_bytes())
}

/// Adds the function's nests to the page of its source file, which the first function starts anew.
pub fn extend(lifted: &Lifted, remarks: &[Remark], folder: &Path) {
    let remarks: Vec<_> = remarks.iter().filter(|own| own.nest == own.outcome.nests[0]).collect();
    if remarks.is_empty() {
        return;
    }
    let sections: Vec<_> = remarks.iter().map(|remark| section(lifted, remark)).collect();
    let (source, name) = names(lifted.unit);
    let title = source.file_name().unwrap_or_default().to_string_lossy();
    let entry = |(remark, section): (&&Remark, &Section)| Entry {
        source: Some(source.clone()).filter(|own| own.is_file() && own.to_str().is_some()),
        page: name.clone(),
        function: section.function.clone(),
        file: section.file.clone().unwrap_or_else(|| title.to_string()),
        line: section.line,
        message: section.message.clone(),
        verdict: match &remark.outcome.result {
            Ok(plan) => Ok(plan.summary.gain),
            Err(refusal) => Err(refusal.cause.family()),
        },
        count: remark.outcome.nests.iter().filter_map(|&own| Some(lifted.heat(own)?.0)).max(),
    };
    let entries: Vec<_> = remarks.iter().zip(&sections).map(entry).collect();
    write(lifted.unit, folder, &name, |path| {
        let html = page::sections(&sections).map_err(io::Error::other)?;
        let mut progress = PROGRESS.lock().unwrap_or_else(PoisonError::into_inner);
        progress.renew(path);
        if !path.exists() {
            fs::write(path, page::head(&title).map_err(io::Error::other)?)?;
        }
        append(path, &html)?;
        progress.is_indexed = false;
        append(&path.with_extension(LIST), &index::lines(&entries))
    });
}

fn write_index(folder: &Path, path: &Path) -> io::Result<()> {
    let lock = File::open(folder)?;
    lock.lock()?;
    let mut entries = Vec::new();
    for file in fs::read_dir(folder)? {
        let list = Some(file?.path()).filter(|own| own.extension().is_some_and(|own| own == LIST));
        // A list that is gone or unfinished belongs to a compiler that will write the index later.
        entries.extend(index::entries(
            &list.and_then(|own| fs::read_to_string(own).ok()).unwrap_or_default(),
        ));
    }
    entries.retain(|own| own.source.as_ref().is_none_or(|own| own.exists()));
    let next = path.with_extension("new");
    fs::write(&next, index::page(entries).map_err(io::Error::other)?)?;
    fs::rename(next, path)
}

/// Drops the page of a source file that has no nests any more, and brings the index up to date.
pub fn finish(unit: &Unit, folder: &Path) {
    let mut progress = PROGRESS.lock().unwrap_or_else(PoisonError::into_inner);
    progress.renew(&folder.join(names(unit).1));
    if !std::mem::replace(&mut progress.is_indexed, true) {
        write(unit, folder, "index.html", |path| write_index(folder, path));
    }
}
