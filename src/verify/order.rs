//! The order of accesses: each conflict is followed down the tree, through tiles, lanes and threads.

use super::{ensure, in_order, iterations, less};
use crate::isl::Map;
use crate::model::{ArrayId, Model, reduction};
use crate::plan::{Plan, Role, Tree};
use crate::refusal::Result;
use std::collections::BTreeMap;

/// Instances of `from`, each with the later ones of `to` that touch its cell, one of the two writing.
pub struct Conflict {
    from: usize,
    to: usize,
    pairs: Map,
    /// Both update one reduction: either order is right, but not both at once.
    commutes: bool,
    /// The cell is a scalar, which the host follows by itself.
    is_scalar: bool,
}

pub fn conflicts(program: &Model) -> Result<Vec<Conflict>> {
    // Per array: the cells that a statement writes or only reads, as the target of a reduction or not.
    let mut touched = BTreeMap::<ArrayId, BTreeMap<_, Map>>::new();
    for (index, statement) in program.statements.iter().enumerate() {
        let (accesses, operation) = (program.accesses(index), reduction(program, index));
        for access in &accesses {
            let cell = &program.nodes[access.cell];
            let mut always_written =
                accesses.iter().filter(|own| own.writes() && own.only.as_bool() == Some(true));
            if !access.writes()
                && always_written.any(|own| program.nodes[own.cell].is_same_as(cell))
            {
                continue;
            }
            let updates =
                operation.is_some() && cell.is_same_as(&program.nodes[statement.effects[0].cell]);
            let cells = program.relation(index, access);
            let known =
                touched.entry(access.array).or_default().entry((index, access.writes(), updates));
            known.and_modify(|known| *known = known.union(&cells)).or_insert(cells);
        }
    }
    let mut found = Vec::new();
    for (&array, users) in &touched {
        for (&(from, first_writes, first_updates), first) in users {
            for (&(to, _, second_updates), second) in
                users.iter().filter(|(key, _)| first_writes || key.1)
            {
                let pairs = in_order(program, [from, to], &first.apply_range(&second.reverse()));
                if !pairs.is_empty()? {
                    let commutes = first_updates
                        && second_updates
                        && reduction(program, from) == reduction(program, to);
                    let is_scalar = program.arrays[array].rank == 0;
                    found.push(Conflict { from, to, pairs, commutes, is_scalar });
                }
            }
        }
    }
    Ok(found)
}

pub fn check(plan: &Plan, conflicts: &[Conflict]) -> Result<()> {
    conflicts.iter().try_for_each(|conflict| follow(&plan.program, &plan.tree, conflict))
}

fn follow(program: &Model, mut tree: &Tree, conflict: &Conflict) -> Result<()> {
    let Conflict { from, to, commutes, is_scalar, .. } = *conflict;
    let forbid = |pairs: &Map, how: &str| {
        ensure(pairs.is_empty()?, || format!("{how} a dependence from S{from} to S{to}"))
    };
    // The pairs that no loop so far has told apart.
    let mut tied = conflict.pairs.clone();
    let mut lanes_checked_at_run_time = false;
    loop {
        match tree {
            Tree::Leaf(_) => return forbid(&tied, "merges the ends of"),
            Tree::Sequence(children) => {
                let position = |statement| {
                    children.iter().position(|child| child.statements().contains(&statement))
                };
                match (position(from), position(to)) {
                    (Some(a), Some(b)) if a == b => tree = &children[a],
                    (a, b) if a < b || commutes => return Ok(()),
                    _ => return forbid(&tied, "reverses"),
                }
            }
            Tree::Loop(level) => {
                let [source, sink] =
                    [from, to].map(|statement| iterations(program, statement, &[level]));
                let pairs = |order: Map| {
                    tied.intersect(&source.apply_range(&order).apply_range(&sink.reverse()))
                };
                let at_once = match &level.role {
                    Role::Threads => true,
                    Role::Lanes => !lanes_checked_at_run_time,
                    Role::Run(kernel) => {
                        lanes_checked_at_run_time = kernel.checks_lanes
                            || !kernel.main.contains(&from)
                            || !kernel.main.contains(&to);
                        false
                    }
                    Role::Inner(carry) => carry.is_parallel() && !is_scalar,
                    Role::Outer | Role::Jam => false,
                };
                if !commutes || at_once {
                    forbid(&pairs(less().reverse()), "reverses")?;
                }
                if at_once {
                    let how = match level.role {
                        Role::Threads => "gives two threads the ends of",
                        Role::Lanes => "gives two lanes the ends of",
                        _ => "calls a loop parallel that carries",
                    };
                    forbid(&pairs(less()), how)?;
                }
                tied = pairs(Map::everything(1, 1).agreeing(1));
                if level.tile == 1 && tied.is_empty()? {
                    return Ok(());
                }
                tree = &level.body;
            }
        }
    }
}
