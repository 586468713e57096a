//! The model as text, in isl's notation with the user's names.

use crate::deps::{Dependence, conflicts, sources};
use crate::isl::{Dim, Id, Map, Set};
use crate::model::{ArrayId, Mode, Model, Storage};
use crate::refusal::Result;
use std::fmt::Write;

/// Words that mean something to isl's parser.
const RESERVED: [&str; 18] = [
    "and", "or", "not", "implies", "exists", "min", "max", "mod", "floor", "ceil", "floord",
    "ceild", "true", "false", "rat", "infty", "infinity", "nan",
];

fn identifier(name: &str) -> String {
    let word: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    let word = word.trim_matches('_');
    let is_iterator = word.len() > 1
        && word.starts_with(['i', 'o', 'e'])
        && word[1..].chars().all(|c| c.is_ascii_digit());
    let usable = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && !is_iterator
        && !RESERVED.contains(&&*word.to_lowercase());
    if usable { word.into() } else { format!("_{word}") }
}

/// Distinct identifiers for `names`, by position.
fn identifiers<'n>(names: impl Iterator<Item = &'n String>) -> Vec<String> {
    let mut taken: Vec<String> = Vec::new();
    for word in names.map(|name| identifier(name)) {
        let candidates = (1..).map(|k| if k == 1 { word.clone() } else { format!("{word}_{k}") });
        taken.extend(
            candidates.filter(|candidate| !taken.contains(candidate)).take(1).collect::<Vec<_>>(),
        );
    }
    taken
}

pub struct Notation<'a> {
    pub model: &'a Model,
    params: Vec<String>,
    pub arrays: Vec<String>,
}

impl<'a> Notation<'a> {
    pub fn new(model: &'a Model) -> Self {
        let params = identifiers(model.params.iter().map(|param| &param.name));
        Self { model, params, arrays: identifiers(model.arrays.iter().map(|array| &array.name)) }
    }

    /// isl's text with the parameters renamed. Tuple names are followed by a bracket.
    fn renamed(&self, text: &str) -> String {
        let token = |piece: &str| {
            let (word, end) =
                piece.split_at(piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric()).len());
            let (factor, name) =
                word.split_at(word.find(|c: char| !c.is_ascii_digit()).unwrap_or(word.len()));
            match name
                .strip_prefix('p')
                .and_then(|index| self.params.get(index.parse::<usize>().ok()?))
            {
                Some(own) if end != "[" => format!("{factor}{own}{end}"),
                _ => piece.to_string(),
            }
        };
        text.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_').map(token).collect()
    }

    pub fn set(&self, set: &Set) -> Result<String> {
        Ok(self.renamed(&set.drop_unused_params().to_str().0?))
    }

    pub fn union(&self, map: &crate::isl::UnionMap) -> Result<String> {
        Ok(self.renamed(&map.to_str().0?))
    }

    pub fn domain(&self, statement: usize) -> Result<String> {
        self.set(
            &self.model.statements[statement]
                .domain
                .set_tuple_id(&Id::new(&format!("S{statement}"))),
        )
    }

    fn map(&self, map: &Map, from: usize, to: &str) -> Result<String> {
        let simple = map
            .gist_domain(&self.model.statements[from].domain.intersect_params(&self.model.context))
            .coalesce();
        let named = simple
            .set_tuple_id(Dim::In, &Id::new(&format!("S{from}")))
            .set_tuple_id(Dim::Out, &Id::new(to));
        Ok(self.renamed(&named.drop_unused_params().to_str().0?))
    }

    /// Each access of the statement: its kind, its array and its relation.
    pub fn accesses(&self, statement: usize) -> Result<Vec<(&'static str, &str, String)>> {
        let describe = |access: crate::model::Access| {
            let kind = match access.mode {
                Mode::Read => "read",
                Mode::Write => "write",
                Mode::MayWrite => "may_write",
            };
            let array = &self.arrays[access.array.index()];
            Ok((
                kind,
                array.as_str(),
                self.map(&self.model.relation(statement, &access), statement, array)?,
            ))
        };
        self.model.accesses(statement).into_iter().map(describe).collect()
    }

    /// The arrays that some statement accesses.
    pub fn used_arrays(&self) -> Vec<ArrayId> {
        self.model.array_ids().filter(|&array| !self.model.uses(array).is_empty()).collect()
    }

    pub fn is_expanded(&self, array: ArrayId) -> bool {
        matches!(&self.model.arrays[array].storage, Storage::Buffer(buffer) if buffer.expanded)
    }

    /// The value-based flow dependences on an array, and whether it has anti or output ones.
    fn dependences(&self, array: ArrayId, out: &mut String) -> Result<()> {
        let (model, name) = (self.model, &self.arrays[array.index()]);
        let uses = model.uses(array);
        for later in &uses {
            for source in if later.1.writes() { Vec::new() } else { sources(model, &uses, later)? }
            {
                let from = uses[source.write].0;
                _ = writeln!(
                    out,
                    "  flow on {name}: {}",
                    self.map(&source.instance.reverse(), from, &format!("S{}", later.0))?
                );
            }
            for earlier in uses.iter().filter(|_| later.1.writes()) {
                if !conflicts(model, earlier, later).is_empty()? {
                    let kind = if earlier.1.writes() { "output" } else { "anti" };
                    _ = writeln!(out, "  {kind} on {name}: S{} -> S{}", earlier.0, later.0);
                }
            }
        }
        Ok(())
    }
}

pub fn model(model: &Model) -> Result<String> {
    let (notation, mut out) = (Notation::new(model), String::new());
    _ = writeln!(out, "  known: {}", notation.set(&model.context)?);
    let needs = model.params.iter().flat_map(|param| &param.needs);
    for requirement in needs.chain(&model.requirements) {
        _ = writeln!(
            out,
            "  assumed: {}, so that {}",
            requirement.condition.text(&|atom| model.name(atom)),
            requirement.reason
        );
    }
    for array in notation.used_arrays() {
        let sizes: String = model.sizes(array).iter().map(|size| format!("[{size}]")).collect();
        let expanded = if notation.is_expanded(array) { ", expanded" } else { "" };
        _ = writeln!(
            out,
            "  array {}{sizes} of {} bytes{expanded}",
            notation.arrays[array.index()],
            model.arrays[array].element_bytes
        );
    }
    for statement in 0..model.statements.len() {
        _ = writeln!(out, "  statement {}", notation.domain(statement)?);
        for (kind, _, relation) in notation.accesses(statement)? {
            _ = writeln!(out, "    {kind} {relation}");
        }
    }
    notation
        .used_arrays()
        .into_iter()
        .try_for_each(|array| notation.dependences(array, &mut out))?;
    Ok(out)
}

/// The dependences that the search keeps.
pub fn dependences(model: &Model, dependences: &[Dependence]) -> Result<String> {
    let notation = Notation::new(model);
    let line = |each: &Dependence| {
        let pairs = notation.map(&each.relation, each.from, &format!("S{}", each.to))?;
        let kind = if each.commutes { "reduction" } else { "conflict" };
        Ok(format!("  {kind} on {}: {pairs}\n", notation.arrays[each.array.index()]))
    };
    dependences.iter().map(line).collect()
}
