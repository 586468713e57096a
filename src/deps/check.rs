//! The last word on a schedule: every dependence is followed down the finished tree.
//!
//! It shares nothing with the search, which reasons on relaxed dependences and never sees tiles.

use super::Dependence;
use crate::int::{Poly, function};
use crate::isl::{Dim, Map};
use crate::model::Model;
use crate::refusal::{Refusal, Result};
use crate::schedule::{Role, Tree};

/// Refuses a schedule that reverses a dependence or runs its two ends at the same time.
pub fn check(model: &Model, tree: &Tree, dependences: &[Dependence]) -> Result<()> {
    let mut placed = tree.statements();
    placed.sort_unstable();
    if !placed.into_iter().eq(0..model.statements.len()) {
        return Err(Refusal::internal("the schedule loses or repeats a statement"));
    }
    dependences.iter().try_for_each(|dependence| follow(model, tree, dependence))
}

fn follow(model: &Model, mut tree: &Tree, dependence: &Dependence) -> Result<()> {
    let Dependence { from, to, commutes, .. } = *dependence;
    let broken = |how: &str| {
        Err(Refusal::internal(format!("the schedule {how} a dependence from S{from} to S{to}")))
    };
    // The pairs that no loop so far has told apart.
    let mut tied = dependence.relation.clone();
    let mut lanes_checked_at_run_time = false;
    loop {
        match tree {
            Tree::Leaf(_) => {
                return if tied.is_empty()? { Ok(()) } else { broken("merges the ends of") };
            }
            Tree::Sequence(children) => {
                let position = |statement| {
                    children.iter().position(|child| child.statements().contains(&statement))
                };
                match (position(from), position(to)) {
                    (Some(a), Some(b)) if a == b => tree = &children[a],
                    (a, b) if a < b || commutes || tied.is_empty()? => return Ok(()),
                    _ => return broken("reverses"),
                }
            }
            Tree::Loop(level) => {
                let time = |statement: usize| {
                    let value: Poly = level.row[&statement].floor(level.tile);
                    function(model.statements[statement].depth(), [&value])
                };
                let (source, sink) = (time(from), time(to).reverse());
                let pairs =
                    |order: Map| tied.intersect(&source.apply_range(&order).apply_range(&sink));
                let any = Map::everything(1, 1);
                let backward =
                    || pairs(any.order_lt(Dim::Out, 0, Dim::In, 0)).is_empty().map(|none| !none);
                let at_once = match &level.role {
                    Role::Threads => true,
                    Role::Lanes => !lanes_checked_at_run_time,
                    Role::Run(kernel) => {
                        lanes_checked_at_run_time = kernel.sparse
                            || !kernel.main.contains(&from)
                            || !kernel.main.contains(&to);
                        false
                    }
                    Role::Inner(carry) => {
                        carry.is_parallel() && model.arrays[dependence.array].rank > 0
                    }
                    Role::Outer | Role::Jam => false,
                };
                if (!commutes || at_once) && backward()? {
                    return broken("reverses");
                } else if at_once && !pairs(any.order_lt(Dim::In, 0, Dim::Out, 0)).is_empty()? {
                    return broken("overlaps the ends of");
                }
                tied = pairs(any.agreeing(1));
                if level.tile == 1 && tied.is_empty()? {
                    return Ok(());
                }
                tree = &level.body;
            }
        }
    }
}
