//! Run-time steps that are most often 1: increments, dilations, the first stride of a descriptor.
//!
//! A second model of the region takes them at that value, and its guard checks that they have it.

use crate::int::{Atom, Cond, Poly};
use crate::ir::{IntOp, ValueId};
use crate::model::{Model, Node, Storage};
use crate::refusal::Result;
use std::collections::{BTreeMap, BTreeSet};

/// The value that each of some of the host's values is taken to have.
pub type Guesses = BTreeMap<ValueId, i128>;

/// The host's value that a parameter is, is loaded as, or is widened from.
pub fn source_of(model: &Model, param: u32) -> Option<ValueId> {
    let mut node = model.params[param as usize].node;
    loop {
        node = match &model.nodes[node] {
            Node::Outside(value) | Node::Fetch(value, _) => return Some(*value),
            Node::Int(IntOp::Extend { .. }, _, narrow) => narrow[0],
            Node::Param(inner) => model.params[*inner as usize].node,
            _ => return None,
        }
    }
}

/// The parameter that `poly` is a multiple of, with the factor.
fn as_multiple(poly: &Poly) -> Option<(u32, i128)> {
    let [(monomial, factor)] = poly.terms().collect::<Vec<_>>()[..] else { return None };
    if let [Atom::Param(index)] = monomial[..] { Some((index, factor)) } else { None }
}

/// The parameters that scale a counter in a test, and so keep it from being affine.
pub fn scaling(test: &Cond) -> impl Iterator<Item = u32> {
    let groups = test.polys().into_iter().flat_map(|poly| poly.grouped_by(Atom::varies));
    groups
        .filter(|(counters, _)| !counters.is_empty())
        .filter_map(|(_, factor)| Some(as_multiple(&factor)?.0))
}

/// `scales` are those of the region's tests. A size of a loop, of a row or of a record is no step.
pub fn guess(model: &Model, scales: &BTreeSet<u32>) -> Result<Guesses> {
    let (mut steps, mut sizes) =
        (Vec::from_iter(scales.iter().map(|&param| (param, 1))), Vec::new());
    for (index, array) in model.arrays.iter().enumerate() {
        let Storage::Memory(memory) = &array.storage else { continue };
        let [.., stride, _] = &memory.strides[..] else { continue };
        let cells = model.nodes.cells().filter(|cell| cell.array.index() == index);
        let fields = Vec::from_iter(cells.filter_map(|cell| cell.subscripts.last()));
        match as_multiple(stride) {
            // In a product with a row's size, a parameter that scales a test is still a step.
            multiple if fields.iter().any(|&own| own.varies() || own != fields[0]) => {
                let scaling = scales.iter().filter(|_| multiple.is_none());
                let unit = |size: Poly, &own: &u32| size.with(&Atom::Param(own), &1.into());
                sizes.push(scaling.fold(stride.clone(), unit))
            }
            Some((param, factor @ 1..)) if array.element_bytes % factor == 0 => {
                steps.push((param, array.element_bytes / factor))
            }
            _ => {}
        }
    }
    for statement in model.statements.iter().filter(|_| !steps.is_empty()) {
        let bounds = Cond::from_isl(&statement.domain.remove_divs())?;
        sizes.extend(bounds.polys().into_iter().filter(|poly| poly.varies()).cloned());
    }
    steps.retain(|&(param, _)| sizes.iter().all(|size| !size.has(&Atom::Param(param))));
    Ok(steps
        .into_iter()
        .filter_map(|(param, value)| Some((source_of(model, param)?, value)))
        .collect())
}
