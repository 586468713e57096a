//! Packing: a panel stands in only for reads that would all give its values.

use super::{ensure, in_order, iterations};
use crate::isl::Map;
use crate::model::{Node, Use};
use crate::plan::{Kernel, Loop, Pack, Plan, Role};
use crate::refusal::Result;

pub fn check(plan: &Plan) -> Result<()> {
    for (statement, path) in plan.tree.paths() {
        let path: Vec<&Loop> = path.into_iter().map(|level| &**level).collect();
        for (run, level) in path.iter().enumerate() {
            let Role::Run(kernel) = &level.role else { continue };
            for pack in kernel.packs.iter().filter(|pack| pack.statement == statement) {
                check_pack(plan, kernel, pack, &path, run)?;
            }
        }
    }
    Ok(())
}

fn check_pack(plan: &Plan, kernel: &Kernel, pack: &Pack, path: &[&Loop], run: usize) -> Result<()> {
    let (program, statement) = (&plan.program, pack.statement);
    // One copy serves a whole side of the tile, and all tiles along that side.
    let is_shared = |level: &&&Loop| {
        if pack.across_lanes {
            matches!(level.role, Role::Jam)
        } else {
            matches!(level.role, Role::Lanes)
        }
    };
    let side = path.iter().find(is_shared).map(|level| &level.plane);
    let tiles = path[..run].iter().rposition(|level| Some(&level.plane) == side);
    let tile = if pack.across_lanes { kernel.height } else { kernel.width };
    ensure(tiles.is_some_and(|own| path[own].tile == tile), || {
        format!("packs for S{statement} without a tile to share it")
    })?;
    let around: Vec<_> = (0..run).filter(|&own| Some(own) != tiles).map(|own| path[own]).collect();
    let places: Vec<_> = path
        .iter()
        .copied()
        .filter(|level| level.tile == 1 && Some(&level.plane) != side)
        .collect();
    let (panel, place) =
        (iterations(program, statement, &around), iterations(program, statement, &places));
    let operands = program.nodes.reachable([pack.node]);
    for read in program.accesses(statement) {
        let is_operand = operands.iter().any(|&node| program.nodes[node] == Node::Read(read.cell));
        if read.writes() || !is_operand {
            continue;
        }
        let (name, cells) = (&program.arrays[read.array].name, program.relation(statement, &read));
        ensure(place.reverse().apply_range(&cells).is_single_valued()?, || {
            format!("packs different cells of '{name}' into one place")
        })?;
        for (writer, write) in program.uses(read.array).iter().filter(|each: &&Use| each.1.writes())
        {
            let same_cell = program.relation(*writer, write).apply_range(&cells.reverse());
            let later: Map = in_order(program, [*writer, statement], &same_cell);
            let earlier = in_order(program, [statement, *writer], &same_cell.reverse()).reverse();
            let between = earlier.apply_range(&panel).intersect(&later.apply_range(&panel));
            ensure(between.is_empty()?, || format!("packs '{name}' across a write by S{writer}"))?;
        }
    }
    Ok(())
}
