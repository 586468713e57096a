//! The accesses in groups that the guard keeps apart, and how lanes may share each group's cells.

use super::access::{Access, Hull, hull};
use super::apart::iterations_apart;
use super::flow::Node;
use super::forms::{Forms, Needs};
use super::variance::Variance;
use crate::int::{Atom, Poly};
use std::collections::BTreeSet;

/// From this distance on, accesses through one pointer may be to different arrays of a record.
const FAR_BYTES: i128 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing writes it.
    Read,
    /// Each iteration has cells of its own.
    Own,
    /// All iterations use the same cells, and write them before they read them. Each lane gets a
    /// copy. Only the lanes that reach `gate` use it.
    Scratch { gate: Option<Node> },
    /// Its cells pass from row to row along a wavefront.
    Wave,
    /// Its accesses keep the source's order.
    Serial,
}

pub struct Group {
    /// Positions among all accesses.
    pub members: Vec<usize>,
    pub role: Role,
    /// What the guard has to show for the role.
    pub needs: Needs,
    pub hull: Option<Hull>,
}

/// The part of an address that stays the same.
fn fixed_part(access: &Access) -> Poly {
    access.offset.filter(|monomial| !monomial.iter().any(Atom::varies))
}

fn partition(forms: &Forms, accesses: &[Access], strides: &[Option<Poly>]) -> Vec<Vec<usize>> {
    let written: BTreeSet<_> =
        accesses.iter().filter(|own| own.writes).map(|own| own.base).collect();
    let mut groups = Vec::<Vec<usize>>::new();
    for (position, access) in accesses.iter().enumerate() {
        let joins = |group: &&mut Vec<usize>| {
            let first = &accesses[group[0]];
            let is_fixed =
                [access, first].map(|own| own.sweep.is_none() && forms.fixed(own.value).is_some());
            first.base == access.base
                && match is_fixed {
                    _ if !written.contains(&access.base) => is_fixed[0] == is_fixed[1],
                    [false, false] => {
                        let distance = (fixed_part(first) - fixed_part(access)).constant();
                        strides[position] == strides[group[0]] || distance.abs() < FAR_BYTES
                    }
                    // A size may lie between fields that are written.
                    _ => is_fixed == [true; 2] && first.offset == access.offset,
                }
        };
        match groups.iter_mut().find(joins) {
            Some(group) => group.push(position),
            None => groups.push(vec![position]),
        }
    }
    groups
}

/// The role of cells that all iterations use, as far as that shows before the guard has tried them.
fn scratch(forms: &Forms, variance: &Variance, members: &[&Access]) -> Option<Role> {
    let (flow, first) = (&forms.flow, members[0]);
    let is_aligned = |own: &&Access| {
        own.bytes() == first.bytes()
            && (own.offset.clone() - &first.offset).content() % first.bytes() == 0
            && own.offset.filter(|term| term.iter().any(Atom::varies)).content() % first.bytes()
                == 0
    };
    // An update of a cell that nothing has set carries a value from one iteration to the next. So
    // does a loop that reads the array first, as in a time step.
    let is_carried = |read: &&Access| {
        read.offset.varies() || members.iter().any(|own| own.writes && own.offset == read.offset)
    };
    let carries = members.iter().take_while(|own| !own.writes).any(is_carried);
    let masks: Vec<_> = members.iter().map(|own| variance.spread.masks(flow, own.block)).collect();
    let is_divergent =
        |own: &&Access| flow.around(own.block).any(|own| variance.spread.loops.contains(&own));
    let gate = masks[0].iter().copied().find(|node| {
        flow.links[node].level == flow.root && masks.iter().all(|own| own.contains(node))
    });
    let is_sure =
        |(own, masks): (&&Access, &Vec<Node>)| own.writes && masks.first() == gate.as_ref();
    (!carries
        && !first.origin.varies()
        && members.iter().all(is_aligned)
        && !members.iter().any(is_divergent)
        && members.iter().zip(&masks).any(is_sure))
    .then_some(Role::Scratch { gate })
}

pub fn groups(forms: &Forms, accesses: &[Access], variance: &Variance) -> Vec<Group> {
    let strides: Vec<_> = accesses.iter().map(|own| variance.stride(forms, own)).collect();
    let group = |positions: Vec<usize>| {
        let members: Vec<_> = positions.iter().map(|&own| &accesses[own]).collect();
        let first = &strides[positions[0]];
        let stride = first.as_ref().filter(|_| positions.iter().all(|&own| strides[own] == *first));
        let hull = hull(forms, members.iter().copied());
        let (role, needs) = match stride {
            _ if !members.iter().any(|own| own.writes) => Some((Role::Read, Needs::new())),
            Some(stride) if stride.is_zero() => scratch(forms, variance, &members)
                .filter(|_| hull.is_some())
                .map(|own| (own, Needs::new())),
            Some(stride) => {
                iterations_apart(forms, &members, stride).map(|needs| (Role::Own, needs))
            }
            None => None,
        }
        .unwrap_or((Role::Serial, Needs::new()));
        Group { members: positions, role, needs, hull }
    };
    partition(forms, accesses, &strides).into_iter().map(group).collect()
}
