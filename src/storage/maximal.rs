//! Maximal static expansion: each certain write gets a cell of its own.
//!
//! Every other access goes to the cell of the last certain write before it. So a conditional write
//! updates that cell in place, and a read need not know whether it happened.

use super::copies::{Redirection, distinct_uses, iterators, new_buffer, redirect, surviving};
use super::{Use, irregularity};
use crate::deps::{conflicts, sources};
use crate::int::{Cond, Poly};
use crate::isl::PwMultiAff;
use crate::limits;
use crate::model::{ArrayId, Cell, Effect, LoopKey, Mode, Model, Statement};
use crate::refusal::Result;

/// Where a condition holds: the write among the uses and its iteration, or none for the original.
type Piece = (Cond, Option<(usize, Vec<Poly>)>);

/// Expands the array wholly, or says why not.
pub fn expand(model: &mut Model, array: ArrayId) -> Result<Option<String>> {
    let uses = distinct_uses(model, array);
    let name = model.arrays[array].name.clone();
    let refuse = |why: &str| Ok(Some(format!("did not expand '{name}': {why}")));
    if !is_overwritten(model, &uses)? {
        return Ok(None);
    } else if let Some(why) = irregularity(model, &uses) {
        return refuse(why);
    } else if uses.iter().all(|each| each.1.mode != Mode::Write) {
        return refuse("all its writes depend on data");
    }
    let mut plan = Vec::new();
    for (position, each) in uses.iter().enumerate() {
        let pieces = match each.1.mode {
            Mode::Write => vec![(
                true.into(),
                Some((position, iterators(0..model.statements[each.0].depth()))),
            )],
            _ => pieces(model, &uses, each)?,
        };
        if pieces.len() > limits::PIECES {
            return refuse("a read has too many sources");
        }
        plan.push(pieces);
    }

    let (mut buffers, mut copies) = (vec![None; uses.len()], Vec::new());
    for (position, write) in uses.iter().enumerate().filter(|(_, each)| each.1.mode == Mode::Write)
    {
        let (statement, cell) = (model.statements[write.0].clone(), write.1.cell);
        let buffer = new_buffer(model, array, &statement.domain, false)?;
        buffers[position] = Some(buffer);
        let domain = surviving(model, &uses, write, 0);
        if model.outlives_nest(array) && !domain.is_empty()? {
            let value = model.nodes.read(Cell::owned(
                buffer,
                iterators(0..statement.depth()),
                model.nodes[cell].ty,
            ));
            let (class, effects) =
                (model.fresh(), vec![Effect::new(cell, value, statement.effects[0].origin)]);
            copies.push(Statement {
                loops: vec![LoopKey::Own(class); statement.depth()],
                domain,
                class,
                effects,
            });
        }
    }
    let redirection = |each: &Use, pieces: Vec<Piece>| -> Redirection {
        let original = &model.nodes[each.1.cell];
        let cell = |(write, iteration): (usize, _)| {
            Cell::owned(buffers[write].expect("a certain write"), iteration, original.ty)
        };
        pieces
            .into_iter()
            .map(|(condition, source)| (condition, source.map_or(original.clone(), cell)))
            .collect()
    };
    let redirections: Vec<_> = uses
        .iter()
        .zip(plan)
        .map(|(each, pieces)| (each.clone(), redirection(each, pieces)))
        .collect();
    redirect(model, &redirections);
    model.statements.extend(copies);
    Ok(None)
}

/// Whether there is an anti or an output dependence.
fn is_overwritten(model: &Model, uses: &[Use]) -> Result<bool> {
    for write in uses.iter().filter(|each| each.1.writes()) {
        for earlier in uses {
            if !conflicts(model, earlier, write).is_empty()? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn pieces(model: &Model, uses: &[Use], access: &Use) -> Result<Vec<Piece>> {
    let mut open = model.instances(access.0, &access.1).intersect_params(&model.context);
    let mut pieces = Vec::new();
    for source in sources(model, uses, access)? {
        for (domain, iteration) in PwMultiAff::from_map(&source.instance).coalesce().pieces()? {
            if !domain.is_disjoint(&open)? {
                pieces.push((
                    Cond::from_isl(&domain.gist(&open).coalesce())?,
                    Some((source.write, Poly::all_from_isl(&iteration)?)),
                ));
                open = open.subtract(&domain).coalesce();
            }
        }
    }
    if pieces.is_empty() || !open.is_empty()? {
        pieces.push((true.into(), None));
    }
    Ok(pieces)
}
