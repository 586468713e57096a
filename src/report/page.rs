//! The HTML page of the option `report`.
//!
//! A page is a head and any number of sections, with no end: the host optimizes one function at a
//! time and never says which is the last. All text reaches it through escaping templates.

use super::{Subject, listing, picture};
use crate::int::Names;
use crate::lower::{Base, Code, Rvalue, Step};
use crate::model::{ArrayId, Model, Reason, Storage};
use crate::plan::outline;
use minijinja::{Environment, Error};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// What the page shows of a nest that has a model.
pub struct Details(pub(super) Value);

/// One nest, or several that were treated together.
pub struct Section<'a> {
    pub function: String,
    pub file: Option<String>,
    pub line: u32,
    /// Lines with their numbers.
    pub source: Vec<(u32, String)>,
    /// The line that a refusal blames.
    pub marked_line: Option<u32>,
    pub optimized: bool,
    /// The text of the remark.
    pub message: String,
    pub details: Option<&'a Details>,
}

fn array(model: &Model, id: ArrayId) -> Option<Value> {
    let (array, uses) = (&model.arrays[id], model.uses(id));
    let role = match &array.storage {
        _ if uses.is_empty() => return None,
        Storage::Memory(_) if uses.iter().any(|(_, access)| access.writes()) => "written".into(),
        Storage::Memory(_) => "read".into(),
        Storage::Buffer(buffer) if buffer.expanded => {
            format!("extra: '{}' expanded", buffer.original)
        }
        Storage::Buffer(buffer) => format!("extra: '{}' contracted", buffer.original),
        _ => return None,
    };
    Some(
        json!({ "name": array.name, "shape": model.shape(id), "bytes": array.element_bytes, "role": role }),
    )
}

/// Each reason with the conditions that the guard tests for it.
pub(super) fn guard(code: &Code, names: Names) -> Vec<Value> {
    let tests = |wanted: &Reason| {
        let test = |step: &Step| match step {
            Step::Require { condition, reason, .. } if reason == wanted => {
                Some(condition.text(names))
            }
            Step::Separate(_, reason) if reason == wanted => {
                Some("sorted by address, no written row or array meets another".into())
            }
            _ => None,
        };
        code.common().chain(&code.versions[0].guard).filter_map(test).collect::<Vec<_>>()
    };
    code.reasons()
        .iter()
        .map(|reason| json!({ "words": reason.to_string(), "tests": tests(reason) }))
        .collect()
}

pub(super) fn stack_bytes(code: &Code) -> u32 {
    let mut areas = BTreeMap::new();
    code.walk(&mut |step| {
        if let Step::Define(_, Rvalue::Load(address, _)) | Step::Store { address, .. } = step
            && let Base::Stack { index, bytes, .. } = address.base
        {
            areas.insert(index, bytes);
        }
    });
    areas.values().sum()
}

impl Details {
    pub(super) fn new(subject: &Subject) -> Self {
        let Subject { model, plan, host, .. } = *subject;
        let plan = plan.map(|(plan, code)| {
            let loops = subject.aside(|| listing::loops(model, &plan.tree, host));
            let brief = |_| {
                vec!["// Too intricate to list; in outline:".into(), outline(model, &plan.tree)]
            };
            json!({
                "loops": loops.unwrap_or_else(brief),
                "guard": guard(code, &|atom| model.name(atom)),
                "heap": model.heap_bytes(code),
                "stack": stack_bytes(code),
            })
        });
        let schedule = subject.plan.map(|(plan, _)| plan);
        Self(json!({
            "plan": plan,
            "arrays": model.array_ids().filter_map(|id| array(model, id)).collect::<Vec<_>>(),
            "picture": subject.aside(|| picture::picture(model, schedule)).ok(),
        }))
    }
}

pub(super) fn render(template: &str, data: Value) -> Result<String, Error> {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.set_keep_trailing_newline(true);
    // The extension is what turns escaping on.
    environment.render_named_str("page.html", template, data)
}

pub fn head(title: &str) -> Result<String, Error> {
    render(include_str!("head.html"), json!({ "title": title }))
}

pub fn sections(all: &[Section]) -> Result<String, Error> {
    let section = |own: &Section| {
        let text = own.source.iter().map(|(_, line)| line).filter(|line| !line.trim().is_empty());
        let indent = text.map(|line| line.len() - line.trim_ascii_start().len()).min().unwrap_or(0);
        let source =
            own.source.iter().map(|(number, line)| (number, line.get(indent..).unwrap_or("")));
        json!({
            "function": own.function, "file": own.file, "line": own.line,
            "source": source.collect::<Vec<_>>(), "marked_line": own.marked_line,
            "optimized": own.optimized, "message": own.message,
            "details": own.details.map(|details| &details.0),
        })
    };
    render(
        include_str!("sections.html"),
        json!({ "nests": all.iter().map(section).collect::<Vec<_>>() }),
    )
}
