//! A loop tree on one line.

use super::{Carry, Role, Tree};
use crate::model::Model;

pub fn outline(model: &Model, tree: &Tree) -> String {
    match tree {
        Tree::Leaf(statement) => format!("S{statement}"),
        Tree::Sequence(children) => format!(
            "{{ {} }}",
            children.iter().map(|child| outline(model, child)).collect::<Vec<_>>().join("; ")
        ),
        Tree::Loop(level) => {
            let mut rows: Vec<_> = level
                .body
                .statements()
                .iter()
                .map(|each| level.plane[each].text(&|atom| model.name(atom)))
                .collect();
            rows.dedup();
            let tile = if level.tile > 1 { format!("/{}", level.tile) } else { String::new() };
            let role = match &level.role {
                Role::Outer | Role::Inner(Carry::Chain) => "",
                Role::Threads => "threads",
                Role::Inner(_) => "vector",
                Role::Run(kernel) if kernel.packs.is_empty() => "run",
                Role::Run(_) => "packed",
                Role::Jam => "jam",
                Role::Lanes => "lanes",
            };
            format!("{role}[{}]{tile} {}", rows.join(" | "), outline(model, &level.body))
        }
    }
}
