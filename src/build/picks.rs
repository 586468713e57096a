//! Loads whose address a test on data picks from two affine ones, as the wind picks the upwind cell.

use super::control::Predicate;
use super::survey::Address;
use super::walker::Walker;
use crate::ir::{Branch, Kind, Op, SiteId, Type, ValueId};
use crate::refusal::{Cause, Result};

/// Bounds the search for tests through the operands of an address.
const MOST_VALUES: usize = 32;

impl Walker<'_> {
    /// Gives the load an address for each outcome of one test, if that makes both affine.
    pub fn locate_picks(&mut self, load: ValueId, site: SiteId) -> Result<()> {
        let pointer = self.pointer_of((load, false));
        for test in self.tests_behind(pointer, site) {
            let found = self.attempt(|walker| {
                let mut under = |truth| match walker
                    .assuming(Some((test, truth)), |walker| walker.locate(pointer, site))??
                {
                    address @ Address { offset: Some(_), entry: None, .. } => Ok(address),
                    _ => Err(crate::refusal::Refusal::from(Cause::NotAffine)),
                };
                Ok([(false, under(false)?), (true, under(true)?)])
            })?;
            if let Ok(both) = found {
                self.addresses.extend(both.map(|(truth, address)| ((load, truth), Ok(address))));
                self.picks.insert(load, test);
                break;
            }
        }
        Ok(())
    }

    pub fn assuming<T>(
        &mut self,
        outcome: Option<(ValueId, bool)>,
        translate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let before = std::mem::replace(&mut self.assumed, outcome);
        let translated = translate(self);
        self.assumed = before;
        translated
    }

    /// Whether the predicate is false under the outcome that is assumed.
    pub fn is_ruled_out(&self, predicate: &Predicate) -> bool {
        match predicate {
            Predicate::Affine(_) => false,
            Predicate::Among { value, cases, among } => {
                cases == &[0] && self.assumed == Some((*value, *among))
            }
            Predicate::Both(a, b) => self.is_ruled_out(a) || self.is_ruled_out(b),
            Predicate::Either(a, b) => self.is_ruled_out(a) && self.is_ruled_out(b),
        }
    }

    /// The tests that the pointer is computed from, in the iteration that `site` is in.
    fn tests_behind(&self, pointer: ValueId, site: SiteId) -> Vec<ValueId> {
        let (function, graph) = (self.function, self.graph);
        let (mut seen, mut pending, mut tests) = (Vec::new(), vec![pointer], Vec::new());
        while let Some(id) = pending.pop().filter(|_| seen.len() < MOST_VALUES) {
            let Some(own) = graph.place(id).map(|place| place.site) else { continue };
            if seen.contains(&id)
                || self.is_invariant(id)
                || graph.common_depth(own, site) < graph.depth(own)
            {
                continue;
            }
            seen.push(id);
            let value = &function.values[id];
            match value.kind {
                Kind::Pure { op: Op::Xor, .. } => pending.extend(&value.operands),
                _ if value.ty == Type::BOOL => tests.push(id),
                Kind::Pure { .. } => pending.extend(&value.operands),
                Kind::Phi(_) if graph.headed_by(own).is_none() => {
                    let fork = graph.sites[graph.sites[own].dominator].block;
                    if let Some(Branch::If(test)) = fork.map(|block| &function.blocks[block].branch)
                    {
                        pending.push(*test);
                    }
                }
                _ => {}
            }
        }
        tests
    }
}
