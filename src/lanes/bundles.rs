//! Accesses to neighbouring fields of records. Each lane moves them as one short vector, and the
//! lanes' vectors are transposed in registers.

use super::groups::Role;
use super::{Body, Slice};
use crate::ir::BlockId;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Positions among the accesses, by address. Their number is a power of two. Loads happen with the
/// first of them in the program, and stores with the last.
pub type Bundle = Rc<[usize]>;

impl Body<'_> {
    /// Whether the accesses can move to one place without passing another to the same cell.
    pub fn can_bundle(&self, members: &[usize]) -> bool {
        let (block, last) = (self.accesses[members[0]].block, members.iter().max().unwrap_or(&0));
        let is_passed = |member: usize, other: usize| {
            let (own, theirs) = (&self.accesses[member], &self.accesses[other]);
            let gap = (theirs.offset.clone() - &own.offset)
                .as_constant()
                .filter(|_| theirs.sweep.is_none());
            (if own.writes { member < other } else { other < member })
                && (own.writes || theirs.writes)
                && self.group_of[member] == self.group_of[other]
                && gap.is_none_or(|gap| -theirs.bytes() < gap && gap < own.bytes())
        };
        // Any earlier store of the block may have moved down with a bundle of its own.
        (0..=*last)
            .rev()
            .take_while(|&own| self.accesses[own].block == block)
            .all(|other| members.iter().all(|&own| !is_passed(own, other)))
    }

    /// The bundle of each access that has one, for blocks of so many lanes.
    pub(super) fn bundles(&self, slice: &Slice, lanes: u32) -> BTreeMap<usize, Bundle> {
        let mut families = BTreeMap::<(BlockId, usize, bool, _), BTreeMap<i128, usize>>::new();
        for position in slice.values.iter().flat_map(|&own| self.accesses_of(own)) {
            let own = &self.accesses[position];
            let is_strided = self.strides[position].as_ref().is_some_and(|stride| {
                stride.as_constant().is_none_or(|bytes| bytes.abs() > own.bytes())
            });
            if is_strided
                && own.sweep.is_none()
                && self.wave.is_none()
                && matches!(self.role(position), Role::Read | Role::Own)
                && self.variance.spread.masks(&self.forms.flow, own.block).is_empty()
            {
                let key = (
                    own.block,
                    self.group_of[position],
                    own.writes,
                    (own.ty, own.address().without_constant()),
                );
                families.entry(key).or_default().entry(own.offset.constant()).or_insert(position);
            }
        }
        let mut bundles = BTreeMap::new();
        for family in families.into_values() {
            let mut rest = &Vec::from_iter(family.into_values())[..];
            while !rest.is_empty() {
                let fits = |&count: &usize| {
                    let is_row = |members: &[usize]| {
                        let [low, high] = [0, count - 1].map(|own| &self.accesses[members[own]]);
                        let in_place = |(field, &own): (i128, &usize)| {
                            self.accesses[own].offset.constant()
                                == low.offset.constant() + field * high.bytes()
                        };
                        (0..).zip(members).all(in_place) && self.can_bundle(members)
                    };
                    count <= lanes as usize && rest.get(..count).is_some_and(is_row)
                };
                let count = [16, 8, 4, 2].into_iter().find(fits).unwrap_or(1);
                let bundle = Bundle::from(&rest[..count]);
                bundles
                    .extend(bundle.iter().filter(|_| count > 1).map(|&own| (own, bundle.clone())));
                rest = &rest[count..];
            }
        }
        bundles
    }
}
