//! Values that the host loads again after each store that might change them: the PHIs that only pass
//! them on, and the loads from one cell that the guard shows to be equal.

use super::forms::Forms;
use crate::ir::{Kind, Type, ValueId};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Twins {
    /// The first load of each type from each pointer.
    first: BTreeMap<(ValueId, Type), ValueId>,
    /// The later ones, each with that.
    pub later: BTreeMap<ValueId, ValueId>,
    /// Once the guard has compared them, no more are added.
    pub is_closed: bool,
}

pub struct Steady {
    /// One of the loads in the loop. The guard shows that nothing overwrites its cell.
    pub load: ValueId,
    /// The loads in front of the loop, whose values the guard compares with that one's.
    pub entries: Vec<ValueId>,
}

impl Forms<'_> {
    /// Whether it is a size or a pointer that the guard can have, loaded from a pointer from outside.
    pub(super) fn is_plain_load(&self, value: ValueId) -> bool {
        let own = &self.flow.function.values[value];
        matches!(own.kind, Kind::Load { .. })
            && own.ty.bits().is_some()
            && self.flow.home(own.operands[0]).is_none()
            && self.is_hoistable(value)
    }

    /// The load that stands for this value, or else the value itself.
    pub(super) fn twin(&self, value: ValueId) -> ValueId {
        let (own, twins) = (&self.flow.function.values[value], &mut *self.twins.borrow_mut());
        if !twins.is_closed && self.is_plain_load(value) {
            let first = *twins.first.entry((own.operands[0], own.ty)).or_insert(value);
            twins.later.extend((first != value).then_some((value, first)));
        }
        *twins.later.get(&value).unwrap_or(&value)
    }
    pub(super) fn as_steady(&self, phi: ValueId) -> Option<Steady> {
        let (flow, values) = (&self.flow, &self.flow.function.values);
        let (mut seen, mut pending) = (BTreeSet::new(), vec![phi]);
        let (mut loads, mut entries) = (Vec::new(), Vec::new());
        while let Some(own) = pending.pop() {
            match (&values[own].kind, flow.home(own)) {
                _ if !seen.insert(own) => {}
                (Kind::Phi(_), Some(_)) => pending.extend(&values[own].operands),
                (Kind::Load { .. }, Some(home)) => {
                    loads.push((own, self.evolution(values[own].operands[0], home)))
                }
                (Kind::Load { .. }, None) => entries.push(own),
                _ => return None,
            }
        }
        // A load on a path that the new code lacks has no value in front of the loop.
        let is_ahead = |&own: &ValueId| {
            let header = flow.header(flow.root);
            values[own].home.is_some_and(|(home, _)| home < header)
                && flow.phis(header).any(|phi| {
                    seen.contains(&phi) && flow.ends(phi).is_some_and(|[start, _]| start == own)
                })
        };
        // Only a fixed load is kept apart from the stores through its own base.
        let is_kept = |load: ValueId| match values[load].ty.bits() {
            Some(_) => !self.may_be_written(load),
            None => self
                .written
                .iter()
                .all(|(base, _)| *base != self.base(values[load].operands[0], load)),
        };
        let (load, address) = loads.first()?;
        let pointer = values[*load].operands[0];
        (super::fits_lanes(values[phi].ty)
            && loads.iter().all(|(own, theirs)| theirs == address && is_kept(*own))
            && entries.iter().all(is_ahead)
            && flow.home(pointer).is_none()
            && self.host.safe_to_load(*load))
        .then_some(Steady { load: *load, entries })
    }
}
