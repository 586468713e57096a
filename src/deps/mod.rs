//! Dependences between statement instances.
//!
//! Scheduling uses conflicts: all ordered pairs of instances that touch one cell, at least one of
//! them writing. They are the transitive closure of the value-based dependences, so they allow the
//! same schedules, and they are cheaper. Storage decisions use value-based dataflow.

mod sources;

pub use sources::{Source, sources};

use crate::isl::{Dim, Map};
use crate::model::{Access, ArrayId, Model, reduction};
use crate::refusal::Result;
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Dependence {
    pub from: usize,
    pub to: usize,
    pub array: ArrayId,
    pub relation: Map,
    /// Both ends update a reduction: either order is right, but not both at once.
    pub commutes: bool,
}

/// The pairs of `relation` in which the instance of `from` comes first in the original order.
pub fn ordered(model: &Model, from: usize, to: usize, relation: &Map) -> Map {
    let common = model.statements[from].common_depth(&model.statements[to]);
    let (mut same, mut before) = (relation.clone(), Vec::new());
    for depth in 0..common {
        before.push(same.order_lt(Dim::In, depth, Dim::Out, depth));
        same = same.equate(Dim::In, depth, Dim::Out, depth);
    }
    if from < to {
        before.push(same);
    }
    let nothing = || relation.none();
    before.into_iter().reduce(|all, more| all.union(&more)).unwrap_or_else(nothing)
}

/// The instances of the first access, each with the later instances of the second at the same cell.
pub fn conflicts(model: &Model, first: &(usize, Access), second: &(usize, Access)) -> Map {
    let same_cell = model
        .relation(first.0, &first.1)
        .apply_range(&model.relation(second.0, &second.1).reverse());
    ordered(model, first.0, second.0, &same_cell)
}

pub fn dependences(model: &Model) -> Result<Vec<Dependence>> {
    /// What an access does: the ways in which two accesses of a statement may differ here.
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    enum Role {
        Reads,
        Writes,
        Updates,
    }
    let reductions: Vec<_> =
        (0..model.statements.len()).map(|statement| reduction(model, statement)).collect();
    let mut touched = BTreeMap::<ArrayId, BTreeMap<(usize, Role), Map>>::new();
    let accesses: Vec<_> = (0..model.statements.len())
        .flat_map(|s| model.accesses(s).into_iter().map(move |access| (s, access)))
        .collect();
    for (statement, access) in &accesses {
        let target = &model.nodes[model.statements[*statement].effects[0].cell];
        let is_target = model.nodes[access.cell].is_same_as(target);
        let role = match access.writes() {
            _ if is_target && reductions[*statement].is_some() => Role::Updates,
            true => Role::Writes,
            false => Role::Reads,
        };
        // A read of the cell that the statement also writes adds no conflict.
        let covers = |(own, other): &(usize, Access)| {
            own == statement
                && other.writes()
                && other.only.as_bool() == Some(true)
                && model.nodes[other.cell].is_same_as(&model.nodes[access.cell])
        };
        let written =
            accesses.iter().any(|(_, other)| other.array == access.array && other.writes());
        if written && (access.writes() || !accesses.iter().any(covers)) {
            let relation = model.relation(*statement, access);
            let known = touched.entry(access.array).or_default().entry((*statement, role));
            known
                .and_modify(|known| *known = known.union(&relation).coalesce())
                .or_insert(relation);
        }
    }
    let mut found = BTreeMap::<_, Map>::new();
    for (&array, users) in &touched {
        for (&(a, a_role), a_cells) in users {
            for (&(b, b_role), b_cells) in users.range((a, a_role)..) {
                if (a_role, b_role) == (Role::Reads, Role::Reads) {
                    continue;
                }
                let commutes = (a_role, b_role) == (Role::Updates, Role::Updates)
                    && reductions[a] == reductions[b];
                let same_cell = a_cells.apply_range(&b_cells.reverse());
                let mut directions = vec![(a, b, same_cell.clone())];
                if (a, a_role) != (b, b_role) {
                    directions.push((b, a, same_cell.reverse()));
                }
                for (from, to, pairs) in directions {
                    let relation = ordered(model, from, to, &pairs);
                    if !relation.is_empty()? {
                        let known = found.entry((from, to, array, commutes));
                        known
                            .and_modify(|known| *known = known.union(&relation))
                            .or_insert(relation);
                    }
                }
            }
        }
    }
    let dependence = |((from, to, array, commutes), relation): (_, Map)| Dependence {
        from,
        to,
        array,
        relation: relation.coalesce(),
        commutes,
    };
    Ok(found.into_iter().map(dependence).collect())
}
