//! Expansion that pays: each iteration of the loops that merely reuse an array gets its own copy.
//!
//! The schedule is then free of the false dependences, and contraction takes back what it does
//! not need.

use super::copies::{distinct_uses, iterators, new_buffer, redirect, surviving};
use super::{Use, irregularity, preceded};
use crate::int::{Atom, Cond, Poly, function};
use crate::isl::Set;
use crate::model::{ArrayId, Cell, Effect, LoopKey, Mode, Model, Statement, Storage};
use crate::refusal::Result;
use std::ops::Range;

pub fn privatize(model: &mut Model, array: ArrayId) -> Result<()> {
    let uses = model.uses(array);
    let swapped =
        matches!(&model.arrays[array].storage, Storage::Memory(memory) if memory.bases.len() > 1);
    if !swapped && irregularity(model, &uses).is_none() {
        search(model, array, &[], 0)?;
    }
    Ok(())
}

/// Privatizes the uses inside the loops `nest` in the deepest loop that allows it. The outer
/// `shared` loops hold other uses as well.
fn search(model: &mut Model, array: ArrayId, nest: &[LoopKey], shared: usize) -> Result<bool> {
    let mut uses = distinct_uses(model, array);
    uses.retain(|each| model.statements[each.0].loops.starts_with(nest));
    if !uses.iter().any(|each| each.1.mode == Mode::Write)
        || uses.iter().all(|each| each.1.writes())
    {
        return Ok(false);
    }
    let mut children: Vec<_> =
        uses.iter().map(|each| model.statements[each.0].loops.get(nest.len()).copied()).collect();
    children.dedup();
    let (mut any, shared_inside) = (false, if children.len() > 1 { nest.len() } else { shared });
    for child in children.iter().flatten() {
        any |= search(model, array, &[nest, &[*child]].concat(), shared_inside)?;
    }
    for outermost in shared..nest.len() {
        any = any || expand(model, array, &uses, outermost..nest.len())?;
    }
    Ok(any)
}

/// The loops among `loops` whose iterations the subscripts do not already tell apart.
fn reusing_loops(model: &Model, uses: &[Use], loops: Range<usize>) -> Vec<usize> {
    let subscripts = |each: &Use| &model.nodes[each.1.cell].subscripts;
    let told_apart = |&depth: &usize| {
        subscripts(&uses[0]).iter().enumerate().any(|(dim, first)| {
            first
                .filter(|monomial| monomial.iter().any(Atom::varies))
                .terms()
                .map(|(m, _)| m)
                .eq([&vec![Atom::Iter(depth)]])
                && uses.iter().all(|each| subscripts(each)[dim] == *first)
        })
    };
    loops.filter(|depth| !told_apart(depth)).collect()
}

/// Expanding past the rank of the nest's own arrays, as along a time loop, never pays.
fn is_modest(model: &Model, uses: &[Use], added: &[usize]) -> bool {
    let varying = |access: &crate::model::Access| {
        model.nodes[access.cell].subscripts.iter().filter(|each| each.varies()).count()
    };
    let own = uses.iter().map(|each| varying(&each.1)).max().unwrap_or(0);
    let memory = |access: &crate::model::Access| {
        matches!(model.arrays[access.array].storage, Storage::Memory(_))
    };
    let largest = (0..model.statements.len())
        .flat_map(|statement| model.accesses(statement))
        .filter(memory)
        .map(|access| varying(&access))
        .max();
    let reused = |&depth: &usize| {
        uses.iter().all(|each| {
            !model.nodes[each.1.cell].subscripts.iter().any(|s| s.has(&Atom::Iter(depth)))
                || !each.1.writes()
        })
    };
    !memory(&uses[0].1) || (Some(own + added.len()) <= largest && added.iter().all(reused))
}

/// Gives each iteration of `loops` its own copy, if no value passes from one to another.
fn expand(model: &mut Model, array: ArrayId, uses: &[Use], loops: Range<usize>) -> Result<bool> {
    let added = reusing_loops(model, uses, loops.clone());
    if added.is_empty() || !is_modest(model, uses, &added) {
        return Ok(false);
    }
    // Per use: where it has a copy, and whether that is everywhere.
    let mut private = Vec::new();
    for each in uses {
        let all = model.instances(each.0, &each.1).intersect_params(&model.context);
        let own = if each.1.mode == Mode::Write {
            all.clone()
        } else {
            preceded(model, uses, each, loops.end)
        };
        let rest = all.subtract(&own);
        let everywhere = rest.is_empty()?;
        if !everywhere
            && (own.is_empty()? || !rest.is_disjoint(&preceded(model, uses, each, loops.start))?)
        {
            return Ok(false);
        }
        private.push((
            if everywhere { true.into() } else { Cond::from_isl(&own.gist(&all).coalesce())? },
            own,
        ));
    }
    let subscripts = |cell: &Cell| {
        added
            .iter()
            .map(|&depth| Poly::iter(depth))
            .chain(cell.subscripts.iter().cloned())
            .collect::<Vec<_>>()
    };
    let mut cells = Set::nothing(added.len() + model.arrays[array].rank);
    for (statement, access) in uses.iter().filter(|each| each.1.mode == Mode::Write) {
        let copy =
            function(model.statements[*statement].depth(), &subscripts(&model.nodes[access.cell]));
        cells = cells.union(&model.instances(*statement, access).apply(&copy));
    }
    let buffer = new_buffer(model, array, &cells, true)?;
    let copy = |cell: &Cell| Cell::owned(buffer, subscripts(cell), cell.ty);

    let reads_original = private.iter().any(|(condition, _)| condition.as_bool() != Some(true));
    let read_elsewhere = model
        .uses(array)
        .iter()
        .any(|each| !each.1.writes() && uses.iter().all(|own| own.0 != each.0));
    let live = model.outlives_nest(array) || read_elsewhere || (reads_original && loops.start > 0);
    let copy_back = if live { copy_back(model, uses, loops, &copy)? } else { None };
    let redirection = |(each, (condition, _)): (&Use, (Cond, Set))| {
        let original = model.nodes[each.1.cell].clone();
        let fallback = (condition.as_bool() != Some(true)).then(|| (true.into(), original.clone()));
        (each.clone(), [(condition, copy(&original))].into_iter().chain(fallback).collect())
    };
    let redirections: Vec<_> = uses.iter().zip(private).map(redirection).collect();
    redirect(model, &redirections);
    if let Some((position, statement)) = copy_back {
        model.statements.insert(position, statement);
    }
    Ok(true)
}

/// The statement that ends an iteration by copying back the cells that no later one writes.
fn copy_back(
    model: &mut Model,
    uses: &[Use],
    loops: Range<usize>,
    copy: &dyn Fn(&Cell) -> Cell,
) -> Result<Option<(usize, Statement)>> {
    let (first, depth) = (model.statements[uses[0].0].clone(), loops.end);
    let template = model.nodes[uses[0].1.cell].clone();
    // A subscript that is the same function of the loops around in every access needs no loop.
    let is_fixed = |dim: usize| {
        template.subscripts[dim].is_within(depth)
            && uses
                .iter()
                .all(|each| model.nodes[each.1.cell].subscripts[dim] == template.subscripts[dim])
    };
    let free: Vec<_> = (0..template.subscripts.len()).filter(|&dim| !is_fixed(dim)).collect();
    let mut domain = Set::nothing(depth + free.len());
    for write in uses.iter().filter(|each| each.1.mode == Mode::Write) {
        let own = free.iter().map(|&dim| model.nodes[write.1.cell].subscripts[dim].clone());
        let point: Vec<_> = iterators(0..depth).into_iter().chain(own).collect();
        let last = surviving(model, uses, write, loops.start);
        domain = domain
            .union(&last.apply(&function(model.statements[write.0].depth(), &point)))
            .coalesce();
    }
    if domain.is_empty()? {
        return Ok(None);
    }
    let mut original = Cell {
        align: uses
            .iter()
            .map(|each| model.nodes[each.1.cell].align)
            .fold(template.ty.bytes() as u32, u32::min),
        ..template
    };
    free.iter().enumerate().for_each(|(k, &dim)| original.subscripts[dim] = Poly::iter(depth + k));
    let (value, class) = (model.nodes.read(copy(&original)), model.fresh());
    let effects = vec![Effect::new(model.nodes.cell(original), value, first.effects[0].origin)];
    let loops = first.loops[..depth]
        .iter()
        .copied()
        .chain(free.iter().map(|_| LoopKey::Own(class)))
        .collect();
    let position = model
        .statements
        .iter()
        .rposition(|other| other.common_depth(&first) >= depth)
        .expect("it is one of them")
        + 1;
    Ok(Some((
        position,
        Statement { loops, domain: domain.gist_params(&model.context), class, effects },
    )))
}
