//! Contraction and per-thread copies: two cells that share storage are never in use at once.

use super::{ensure, iterations, less};
use crate::int::{Atom, Cond, Poly};
use crate::isl::{Dim, Map, Set};
use crate::model::{ArrayId, Axis, Model, Node, Storage, Use};
use crate::plan::{Plan, Role, Tree};
use crate::refusal::Result;

pub fn check(plan: &Plan) -> Result<()> {
    for array in plan.program.array_ids() {
        let Storage::Buffer(buffer) = &plan.program.arrays[array].storage else { continue };
        let uses = plan.program.uses(array);
        let cells = |(statement, access): &Use| {
            plan.program.relation(*statement, access).intersect_params(&plan.program.context)
        };
        let users: Vec<_> = uses.iter().map(|each| (each.0, cells(each))).collect();
        let Some(touched) = users.iter().map(|(_, cells)| cells.range()).reduce(|a, b| a.union(&b))
        else {
            continue;
        };
        let touched = touched.coalesce();
        check_extent(&plan.program, array, &buffer.axes, &touched)?;
        check_lives(plan, array, &buffer.axes, &users)?;
    }
    Ok(())
}

/// Writes out the abbreviations, except for products of sizes, which the domains abbreviate too.
fn as_in_domains(program: &Model, poly: &Poly) -> Poly {
    poly.substitute(&|atom| match atom {
        Atom::Param(index) => match &program.nodes[program.params[*index as usize].node] {
            Node::Index(value, _) if value.is_affine() => Some(as_in_domains(program, value)),
            _ => None,
        },
        _ => None,
    })
}

fn check_extent(program: &Model, array: ArrayId, axes: &[Axis], touched: &Set) -> Result<()> {
    let within = axes.iter().enumerate().map(|(dim, axis)| match axis {
        Axis::Whole(range) | Axis::Folded { range: Some(range), .. } => {
            let [low, high] = [&range.low, &range.high].map(|end| as_in_domains(program, end));
            Cond::all([Cond::at_most(low, Poly::iter(dim)), Cond::at_most(Poly::iter(dim), high)])
        }
        Axis::Folded { .. } => true.into(),
    });
    let name = &program.arrays[array].name;
    ensure(touched.is_subset(&Cond::all(within).to_isl(axes.len()))?, || {
        format!("leaves the bounds of '{name}'")
    })
}

/// All pairs of different cells that may lie in one place, in one of their two orders.
fn sharing(axes: &[Axis]) -> Map {
    let rank = axes.len();
    let gap = |dim: usize| Poly::iter(rank + dim) - Poly::iter(dim);
    let may_share = |(dim, axis): (usize, &Axis)| match *axis {
        Axis::Folded { size: 1, .. } => true.into(),
        Axis::Folded { size, .. } => Cond::any([
            Cond::zero(gap(dim)),
            Cond::at_most(size, gap(dim)),
            Cond::at_most(gap(dim), -size),
        ]),
        Axis::Whole(_) => Cond::zero(gap(dim)),
    };
    let first_differs = |dim: usize| {
        Cond::all((0..dim).map(|outer| Cond::zero(gap(outer))).chain([Cond::less(0, gap(dim))]))
    };
    let pairs = Cond::all(
        axes.iter().enumerate().map(may_share).chain([Cond::any((0..rank).map(first_differs))]),
    );
    Map::from_range(&pairs.to_isl(2 * rank)).move_dims(Dim::In, 0, Dim::Out, 0, rank)
}

/// Goes down the loops that hold all uses. Each sets apart the pairs whose times in it do not
/// interleave. The way goes on only while every cell stays within one iteration.
fn check_lives(plan: &Plan, array: ArrayId, axes: &[Axis], users: &[(usize, Map)]) -> Result<()> {
    let (name, reuse) =
        (&plan.program.arrays[array].name, plan.reuse.get(&array).copied().unwrap_or_default());
    let (mut rivals, mut tree, mut has_copies) = (sharing(axes), &plan.tree, false);
    while !rivals.is_empty()? || (reuse.per_thread && !has_copies) {
        let holds_all =
            |child: &&Tree| users.iter().all(|(own, _)| child.statements().contains(own));
        let level = match tree {
            Tree::Sequence(children) if children.iter().any(|child| holds_all(&child)) => {
                tree = children.iter().find(holds_all).expect("just seen");
                continue;
            }
            // The iterations of a register tile run side by side.
            Tree::Loop(level) if !matches!(level.role, Role::Run(_)) => level,
            _ => return ensure(false, || format!("keeps two live cells of '{name}' in one place")),
        };
        let times = users.iter().map(|(own, cells)| {
            cells.reverse().apply_range(&iterations(&plan.program, *own, &[level]))
        });
        let times = times.reduce(|a, b| a.union(&b)).expect("a use").coalesce();
        let related = |order: &Map| times.apply_range(order).apply_range(&times.reverse());
        let is_confined = related(&less()).agreeing(axes.len()).is_empty()?;
        let no_later = related(&Map::everything(1, 1).order_le(Dim::In, 0, Dim::Out, 0));
        let side_by_side = match level.role {
            Role::Threads => !(reuse.per_thread && is_confined),
            Role::Inner(carry) => carry.is_parallel() && !reuse.by_innermost,
            _ => false,
        };
        has_copies |= matches!(level.role, Role::Threads) && is_confined;
        rivals = rivals.intersect(&if side_by_side {
            no_later.union(&no_later.reverse())
        } else {
            no_later.intersect(&no_later.reverse())
        });
        if side_by_side {
            let apart = related(&less());
            ensure(rivals.intersect(&apart.union(&apart.reverse())).is_empty()?, || {
                format!("shares a cell of '{name}' among iterations that run at once")
            })?;
        }
        tree = if is_confined { &level.body } else { &Tree::Leaf(0) };
    }
    Ok(())
}
