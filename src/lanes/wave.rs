//! Wavefronts: each lane runs one row of a nest of two loops, some columns behind the lane before.
//!
//! Row `x` runs column `j` at the time `j + skew * x`. What precedes the inner loop counts as column
//! -1, and what follows it as the column after the last.

use super::access::Access;
use super::flow::{Edge, Flow, Node, bottom_test};
use super::forms::{Forms, Needs, factor};
use super::groups::{Group, Role};
use crate::int::{Cond, Poly, divide};
use crate::ir::{LoopId, ValueId};
use std::collections::BTreeMap;

pub const MOST_SKEW: i128 = 4;
/// The most rows or columns between two accesses to one array.
const REACH: i128 = 8;

/// Where an access lies in its array, seen from the group's first write in the inner loop.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    /// `None` if all rows use the same cells.
    pub row: Option<i128>,
    /// The column that it touches, less the one that is running.
    pub lead: i128,
    /// The byte within a cell.
    pub field: i128,
}

/// A load that takes what a store has left in a register.
#[derive(Clone, Copy, Debug)]
pub struct Forward {
    pub store: ValueId,
    /// So many lanes earlier, and so many steps ago.
    pub rows: u32,
    pub steps: u32,
}

pub struct Wave {
    pub inner: LoopId,
    /// The inner loop's iterations.
    pub columns: Poly,
    pub skew: i128,
    /// By position among the accesses.
    pub spots: BTreeMap<usize, Spot>,
    pub forwards: BTreeMap<ValueId, Forward>,
    pub needs: Needs,
}

/// The only inner loop, and the edges that lead past it.
pub fn inner_loop(flow: &Flow) -> Option<(LoopId, Vec<Edge>)> {
    let [_, inner] = flow.loops()[..] else { return None };
    let (mut node, mut bypasses) = (Node::Loop(inner), Vec::new());
    while let Some(above) = flow.links[&node].dominator {
        if !flow.links[&node].is_certain {
            let [taken] = flow.links[&node].incoming[..] else { return None };
            bypasses.extend(flow.links[&above].outgoing.iter().filter(|&&edge| edge != taken));
        }
        node = above;
    }
    bottom_test(flow.function, inner).map(|_| (inner, bypasses))
}

fn nearest(distance: i128, step: i128) -> i128 {
    (2 * distance * step.signum() + step.abs()).div_euclid(2 * step.abs())
}

impl Wave {
    /// Takes over the written groups that rows share. `None` if there are none that it can take.
    pub fn new(
        forms: &Forms,
        accesses: &[Access],
        groups: &mut [Group],
        inner: LoopId,
    ) -> Option<Self> {
        let mut needs = Needs::new();
        let columns = forms.exact_repeats(inner, &mut needs).filter(|own| !own.varies())? + 1;
        let (spots, forwards) = Default::default();
        let mut wave = Self { inner, columns, skew: 1, spots, forwards, needs };
        for group in groups.iter_mut().filter(|own| !matches!(own.role, Role::Read | Role::Own)) {
            group.role = Role::Serial;
            let Some((spots, needs)) = wave.place(forms, accesses, group) else { continue };
            let Some(skew) = least_skew(accesses, &spots) else { continue };
            (group.role, group.needs, wave.skew) = (Role::Wave, needs, wave.skew.max(skew));
            wave.spots.extend(spots);
        }
        for group in groups.iter().filter(|own| own.role == Role::Wave) {
            for &read in group.members.iter().filter(|&&own| !accesses[own].writes) {
                let forward = wave.source(forms, accesses, group, read);
                wave.forwards.extend(forward.map(|own| (accesses[read].value, own)));
            }
        }
        (!wave.spots.is_empty()).then_some(wave)
    }

    fn place(
        &self,
        forms: &Forms,
        accesses: &[Access],
        group: &Group,
    ) -> Option<(BTreeMap<usize, Spot>, Needs)> {
        let flow = &forms.flow;
        let is_inside = |own: &Access| flow.level(own.block) == self.inner;
        let first = group
            .members
            .iter()
            .map(|&own| &accesses[own])
            .find(|own| own.writes && is_inside(own))?;
        let [x, j] = [flow.root, self.inner].map(|own| forms.counter(own));
        let (row_bytes, mut needs) = (factor(&first.offset, &x)?, Needs::new());
        let cell_bytes = factor(&first.offset, &j)?.as_constant().filter(|&own| own != 0)?;
        // Where a row starts must follow from its number alone.
        let start = Some(first.offset.with(&j, &0.into()))
            .filter(|own| !own.with(&x, &0.into()).varies())?;
        let (mut spots, mut lows, mut highs) = (BTreeMap::new(), Vec::new(), Vec::new());
        for &position in &group.members {
            let own = &accesses[position];
            let running = match own.block < flow.header(self.inner) {
                _ if is_inside(own) => j.clone().into(),
                true => Poly::from(-1),
                false => self.columns.clone(),
            };
            let distance = own.offset.clone() - &start - running.clone() * cell_bytes;
            let row = match row_bytes.as_constant() {
                Some(0) => None,
                Some(size) => Some(nearest(distance.as_constant()?, size)),
                None => Some(divide(&distance, &row_bytes).0.as_constant()?),
            };
            let rest = (distance - row_bytes.clone() * row.unwrap_or(0)).as_constant()?;
            let field = rest.rem_euclid(cell_bytes.abs());
            let lead = (rest - field) / cell_bytes;
            if own.sweep.is_some()
                || own.origin.varies()
                || row_bytes.varies()
                || field + own.bytes() > cell_bytes.abs()
                || lead.abs().max(row.unwrap_or(0).abs()) > REACH
            {
                return None;
            }
            lows.push(running.with(&j, &0.into()) + lead);
            highs.push(running.with(&j, &(self.columns.clone() - 1)) + lead);
            spots.insert(position, Spot { row, lead, field });
        }
        if !row_bytes.is_zero() {
            let length = (Poly::max(highs) - Poly::min(lows) + 1) * cell_bytes.abs();
            let size = row_bytes.clone() * forms.sign(&row_bytes, &mut needs)?;
            needs.insert(Cond::at_most(length, size));
        }
        (!needs.contains(&false.into())).then_some((spots, needs))
    }

    /// The store that a load of the inner loop always sees, if that is one.
    fn source(
        &self,
        forms: &Forms,
        accesses: &[Access],
        group: &Group,
        read: usize,
    ) -> Option<Forward> {
        let flow = &forms.flow;
        let is_inside = |own: usize| flow.level(accesses[own].block) == self.inner;
        let is_writer = |own: &usize| {
            accesses[*own].writes
                && is_inside(*own)
                && share_bytes(accesses, &self.spots, [*own, read])
        };
        let [write] = group.members.iter().copied().filter(is_writer).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (from, to) = (self.spots[&write], self.spots[&read]);
        let columns = from.lead - to.lead;
        let rows = match from.row.zip(to.row) {
            Some((written, read)) => written - read,
            None => i128::from(columns < 0 || (columns == 0 && read < write)),
        };
        let steps = columns + self.skew * rows;
        let is_plain = [read, write]
            .iter()
            .all(|&own| is_inside(own) && flow.always_runs(accesses[own].block, self.inner));
        (is_plain
            && from.field == to.field
            && accesses[read].ty == accesses[write].ty
            && (0..=2).contains(&rows)
            && (1..=2 * MOST_SKEW).contains(&steps))
        .then(|| Forward { store: accesses[write].value, rows: rows as u32, steps: steps as u32 })
    }
}

/// Whether two accesses overlap if they are to the same cell.
pub fn share_bytes(accesses: &[Access], spots: &BTreeMap<usize, Spot>, pair: [usize; 2]) -> bool {
    let [a, b] = pair.map(|own| spots[&own].field..spots[&own].field + accesses[own].bytes());
    a.start < b.end && b.start < a.end
}

/// The skew that lets each access run before those of later rows to the same cell.
fn least_skew(accesses: &[Access], spots: &BTreeMap<usize, Spot>) -> Option<i128> {
    let mut skew = 1;
    for (&a, early) in spots {
        for (&b, late) in spots {
            let rows = early.row.zip(late.row).map_or(1, |(early, late)| early - late);
            if rows > 0
                && (accesses[a].writes || accesses[b].writes)
                && share_bytes(accesses, spots, [a, b])
            {
                skew = skew.max((late.lead - early.lead).div_euclid(rows) + 1);
            }
        }
    }
    (skew <= MOST_SKEW).then_some(skew)
}
