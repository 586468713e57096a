//! Holds a plan in lanes against the loop's instructions.
//!
//! It takes the addresses and the guard's conditions as given, and shows that the plan's parts, roles
//! and pairs account for every value and every cell that two iterations can share.

use crate::ir::{Kind, ValueId};
use crate::lanes::{Plan, Role, Wave, share_bytes};
use crate::refusal::{Refusal, Result};
use std::collections::BTreeMap;

/// The rows and the columns on which a wavefront is tried. No two of its accesses lie further apart.
const TRIED: i128 = 20;

fn ensure(holds: bool, what: &str, at: ValueId) -> Result<()> {
    if holds { Ok(()) } else { Err(Refusal::internal(what).at(at)) }
}

/// Each effect is in one part, and the lanes use nothing serial but to try a guess.
fn parts(plan: &Plan) -> Result<()> {
    let (body, split, flow) = (&plan.body, &plan.split, &plan.body.forms.flow);
    for &value in &flow.values {
        let own = &flow.function.values[value];
        let [in_lanes, in_order] =
            [&split.lanes, &split.serial].map(|part| part.values.contains(&value));
        let is_serial = split.serial_values.contains(&value);
        // A root can set errno to only one value, so it does no harm to take it twice.
        let is_repeated =
            own.kind == Kind::SetsErrno { square_root: true } && in_lanes && !is_serial;
        if body.has_effect(value) && !is_repeated {
            ensure(
                in_lanes != in_order && in_order == is_serial,
                "an effect is not in exactly one part",
                value,
            )?;
        }
        if in_lanes && is_serial {
            let is_pure = matches!(own.kind, Kind::Phi(_) | Kind::Pure { speculatable: true, .. });
            ensure(is_pure && !split.guessed.is_empty(), "the lanes use the serial part", value)?;
        }
        let uses_serial = own.operands.iter().any(|own| split.serial_values.contains(own));
        ensure(is_serial || !(in_lanes && uses_serial), "the lanes use the serial part", value)?;
        let is_carried =
            flow.carrier(value) == Some(flow.root) && !body.forms.counters.contains(&value);
        let is_reduced = split.reductions.iter().any(|(state, _)| state.phi == value);
        ensure(
            !is_carried || is_reduced || (in_order && !in_lanes),
            "a carried value is not serial",
            value,
        )?;
        if in_lanes && matches!(own.kind, Kind::Pure { .. }) && !body.variance.varies(value) {
            ensure(
                !own.operands.iter().any(|&own| body.variance.varies(own)),
                "a uniform value varies",
                value,
            )?;
        }
    }
    Ok(())
}

/// Each access suits its group's role, and groups that may conflict are kept apart.
fn cells(plan: &Plan) -> Result<()> {
    let (body, split) = (&plan.body, &plan.split);
    let (mut written, mut moved) = (BTreeMap::new(), BTreeMap::new());
    for (position, access) in body.accesses.iter().enumerate() {
        let [in_lanes, in_order] =
            [&split.lanes, &split.serial].map(|part| part.values.contains(&access.value));
        let first = body.groups[body.group_of[position]].members[0];
        let stride = body.strides[position]
            .as_ref()
            .filter(|&own| body.strides[first].as_ref() == Some(own));
        let suits = match body.role(position) {
            Role::Read => !access.writes,
            Role::Serial => !in_lanes,
            Role::Scratch { .. } => !in_order && stride.is_some_and(|own| own.is_zero()),
            Role::Own => {
                !in_order && (body.wave.is_some() || stride.is_some_and(|own| !own.is_zero()))
            }
            Role::Wave => {
                !in_order
                    && body.strides[position].is_some()
                    && body.wave.as_ref().is_some_and(|own| own.spots.contains_key(&position))
            }
        };
        ensure(
            suits && body.accesses[first].base == access.base,
            "an access does not suit its role",
            access.value,
        )?;
        written.extend(access.writes.then_some((body.group_of[position], access)));
        moved.extend(in_lanes.then_some((body.group_of[position], access)));
    }
    for (a, b) in
        written.iter().flat_map(|a| moved.iter().map(move |b| (a, b))).filter(|(a, b)| a.0 != b.0)
    {
        let is_checked = body.pairs.contains(&[*a.0.min(b.0), *a.0.max(b.0)]);
        ensure(
            is_checked || body.are_distinct(a.1, b.1),
            "two arrays are not kept apart",
            a.1.value,
        )?;
    }
    Ok(())
}

/// Runs a small instance in the source's order, and compares the times of the front with that.
fn front(plan: &Plan, wave: &Wave) -> Result<()> {
    let (body, flow) = (&plan.body, &plan.body.forms.flow);
    let columns = |position: usize| match body.accesses[position].block {
        block if flow.level(block) == wave.inner => 0..=TRIED - 1,
        block if block < flow.header(wave.inner) => -1..=-1,
        _ => TRIED..=TRIED,
    };
    // For each cell, its accesses so far: position, row and column.
    let mut history = BTreeMap::<_, Vec<(usize, i128, i128)>>::new();
    for (row, column) in
        (0..TRIED / 2).flat_map(|row| (-1..=TRIED).map(move |column| (row, column)))
    {
        for (&position, spot) in wave
            .spots
            .iter()
            .filter(|(own, _)| body.role(**own) == Role::Wave && columns(**own).contains(&column))
        {
            let access = &body.accesses[position];
            let earlier = history
                .entry((body.group_of[position], spot.row.map(|own| own + row), column + spot.lead))
                .or_default();
            let overlaps = |own: &&(usize, i128, i128)| {
                share_bytes(&body.accesses, &wave.spots, [own.0, position])
            };
            let lag = |&(_, x, j): &(usize, i128, i128)| column - j + wave.skew * (row - x);
            let conflicts = earlier
                .iter()
                .filter(overlaps)
                .filter(|own| access.writes || body.accesses[own.0].writes);
            ensure(
                conflicts.clone().all(|own| own.1 == row || lag(own) > 0),
                "a wavefront overtakes a row",
                access.value,
            )?;
            if let Some(forward) = wave.forwards.get(&access.value) {
                let (rows, steps) = (i128::from(forward.rows), i128::from(forward.steps));
                let is_source = |own: &(usize, i128, i128)| {
                    body.accesses[own.0].value == forward.store
                        && row - own.1 == rows
                        && lag(own) == steps
                };
                let exists =
                    row >= rows && (1..TRIED - 1).contains(&(column - steps + wave.skew * rows));
                let is_inside = (TRIED / 2 - 1..=TRIED / 2).contains(&column);
                ensure(
                    !(exists && is_inside) || conflicts.clone().next_back().is_some_and(is_source),
                    "a load is forwarded from the wrong store",
                    access.value,
                )?;
            }
            earlier.push((position, row, column));
        }
    }
    Ok(())
}

/// The fields of a bundle lie side by side, and run together in all lanes.
fn bundles(plan: &Plan) -> Result<()> {
    let body = &plan.body;
    for (&position, bundle) in &plan.estimate.bundles {
        let (own, first) = (&body.accesses[position], &body.accesses[bundle[0]]);
        let field = (0..)
            .zip(bundle.iter())
            .find(|(_, own)| **own == position)
            .map(|(field, _)| field * own.bytes());
        let fits = field.is_some()
            && (own.address() - first.address()).as_constant() == field
            && (own.block, own.writes, own.ty) == (first.block, first.writes, first.ty)
            && body.variance.spread.masks(&body.forms.flow, own.block).is_empty();
        ensure(fits && body.can_bundle(bundle), "a field is not in its bundle's place", own.value)?;
    }
    Ok(())
}

pub fn verify_lanes(plan: &Plan) -> Result<()> {
    bundles(plan)?;
    parts(plan)?;
    cells(plan)?;
    plan.body.wave.iter().try_for_each(|wave| front(plan, wave))
}
