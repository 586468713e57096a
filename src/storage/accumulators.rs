//! Scalars that need no storage of their own.

use super::preceded;
use crate::model::{ArrayId, Mode, Model, Node, Storage};
use crate::refusal::Result;
use std::collections::HashMap;

/// A result that the nest never reads is computed only in the last iteration that assigns it.
pub fn keep_last_values(model: &mut Model) -> Result<()> {
    for (_, cell) in model.results.clone() {
        let [(index, access)] = &model.uses(model.nodes[cell].array)[..] else { continue };
        let statement = &model.statements[*index];
        let [effect] = &statement.effects[..] else { continue };
        if access.writes()
            && effect.when.is_none()
            && statement.depth() > 0
            && !matches!(model.nodes[effect.value], Node::Root(..))
        {
            model.statements[*index].domain = statement.domain.lexmax().coalesce();
            model.statements[*index].class = model.fresh();
        }
    }
    Ok(())
}

/// Keeps an accumulator in the array element that it ends in, if nothing looks there meanwhile.
pub fn move_to_destination(model: &mut Model, scalar: ArrayId) -> Result<()> {
    /// The store may come after the square root or division that finishes the sum.
    const LOOK_AHEAD: usize = 3;
    let uses = model.uses(scalar);
    let Some(&(last, _)) = uses
        .last()
        .filter(|_| model.results.iter().all(|(_, cell)| model.nodes[*cell].array != scalar))
    else {
        return Ok(());
    };
    for store in last..model.statements.len().min(last + LOOK_AHEAD) {
        if !can_hold(model, scalar, store)? {
            continue;
        }
        let destination = model.statements[store].effects[0].cell;
        let read = model.nodes.add(Node::Read(destination));
        for (statement, access) in &uses {
            model.replace_reads(*statement, &HashMap::from([(access.cell, read)]));
            let own = model.statements[*statement]
                .effects
                .iter_mut()
                .filter(|effect| effect.cell == access.cell);
            own.for_each(|effect| effect.cell = destination);
        }
        let nodes = &model.nodes;
        model.statements.retain(|statement| {
            !matches!(&statement.effects[..], [only] if matches!(nodes[only.value], Node::Read(cell) if only.cell == destination && nodes[cell].is_same_as(&nodes[destination])))
        });
        break;
    }
    Ok(())
}

fn can_hold(model: &Model, scalar: ArrayId, store: usize) -> Result<bool> {
    let (uses, end) = (model.uses(scalar), &model.statements[store]);
    let (cell, depth) = (&model.nodes[end.effects[0].cell], end.depth());
    let inside = |statement: usize| model.statements[statement].common_depth(end) == depth;
    let accumulates =
        uses.iter().any(|each| each.1.writes() && model.statements[each.0].depth() > depth);
    let certain = end.effects.len() == 1 && end.effects[0].when.is_none() && cell.pointer.is_none();
    let fits = matches!(model.arrays[cell.array].storage, Storage::Memory(_))
        && cell.ty == model.nodes[uses[0].1.cell].ty
        && super::irregularity(model, &model.uses(cell.array)).is_none();
    if !(fits && certain && accumulates && depth > 0 && uses.iter().all(|each| inside(each.0))) {
        return Ok(false);
    }
    let iterations = |statement: usize| {
        model.statements[statement].domain.intersect_params(&model.context).outer(depth)
    };
    for each in &uses {
        let own = model.instances(each.0, &each.1).intersect_params(&model.context);
        let defined =
            each.1.mode == Mode::Write || own.is_subset(&preceded(model, &uses, each, depth))?;
        if !defined || !iterations(each.0)?.is_subset(&end.domain)? {
            return Ok(false);
        }
    }
    for (other, access) in model.uses(cell.array) {
        if other > store || (other == store && access.writes()) || !inside(other) {
            continue;
        }
        let earlier = |writer: usize| {
            writer < other
                || model.statements[writer].common_depth(&model.statements[other]) > depth
        };
        for (writer, _) in uses.iter().filter(|each| each.1.writes() && earlier(each.0)) {
            let occupied = model.elements(cell, depth).intersect_domain(&iterations(*writer)?);
            if !occupied
                .apply_range(&model.relation(other, &access).reverse())
                .agreeing(depth)
                .is_empty()?
            {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
