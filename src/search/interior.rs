//! The interior of a statement: the instances whose border tests all go the usual way.
//!
//! Clamped, mirrored and periodic subscripts are plain there, and guarded terms need no guard. The
//! search plans for the interior; lowering gives it loops of its own, beside those of the border.

use crate::cost::width;
use crate::int::{Atom, Cond, Poly};
use crate::isl::Set;
use crate::model::{Cell, Effect, Model, Node, NodeId, reduction};
use crate::plan::{Interior, Interiors, inside};
use crate::refusal::Result;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashMap;

pub fn interiors(model: &mut Model) -> Result<Interiors> {
    let mut found = Interiors::new();
    for statement in 0..model.statements.len() {
        let own = model.statements[statement].clone();
        let mut finder = InteriorFinder {
            model,
            depth: own.depth(),
            instances: own.domain.clone(),
            plain: HashMap::new(),
        };
        let effects = own.effects.iter().map(|effect| finder.effect(effect));
        let effects = effects.collect::<Result<Vec<_>>>()?;
        let interior = Interior { instances: finder.instances, effects };
        if interior.effects != own.effects
            && is_most_of(&interior.instances, &own.domain, own.depth())?
        {
            found.insert(statement, interior);
        }
    }
    // A reordered sum must lose its promises about overflow, inside as well as at the border.
    let inner = inside(model, &found);
    found.retain(|&own, _| reduction(model, own).is_none() || reduction(&inner, own).is_some());
    Ok(found)
}

/// Whether `part` keeps more than half of each loop of `whole`, as far as constants tell.
fn is_most_of(part: &Set, whole: &Set, depth: usize) -> Result<bool> {
    for dim in 0..depth {
        if let Some(left) = width(part, dim)?
            && width(whole, dim)?.is_none_or(|all| 2 * left <= all)
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Each way that a choice can go: where it does, and the value there.
fn ways(choice: &Atom) -> Vec<(Cond, Poly)> {
    let extreme = |all: &[Poly], sign: i128| {
        let beats = |own: &Poly, other: &Poly| Cond::non_negative((own.clone() - other) * sign);
        all.iter()
            .map(|own| (Cond::all(all.iter().map(|other| beats(own, other))), own.clone()))
            .collect()
    };
    match choice {
        Atom::Min(all) => extreme(all, -1),
        Atom::Max(all) => extreme(all, 1),
        Atom::Select(select) => {
            vec![(select.0.clone(), select.1.clone()), (!select.0.clone(), select.2.clone())]
        }
        _ => Vec::new(),
    }
}

/// Low for `x + 1`; higher for the edge that it is clamped to, wrapped by or mirrored at.
fn complexity(subscript: &Poly) -> (bool, usize, usize) {
    let terms = || subscript.terms().filter(|(monomial, _)| !monomial.is_empty());
    (!subscript.varies(), terms().count(), terms().filter(|(_, factor)| *factor < 0).count())
}

struct InteriorFinder<'m> {
    model: &'m mut Model,
    depth: usize,
    /// The interior so far.
    instances: Set,
    plain: HashMap<NodeId, NodeId>,
}

impl InteriorFinder<'_> {
    /// Narrows the interior so that `condition` holds, unless that leaves little or breaks it up.
    fn assume(&mut self, condition: &Cond) -> Result<bool> {
        let strides = |atom: &Atom| matches!(atom, Atom::Floor(..)) && atom.varies();
        if !condition.is_affine() || condition.mentions(&strides) {
            return Ok(false);
        }
        let narrowed = self.instances.intersect(&condition.to_isl(self.depth)).coalesce();
        if narrowed.is_empty()? {
            return Ok(false);
        } else if self.instances.is_subset(&narrowed)? {
            return Ok(true);
        } else if narrowed.n_basic_set()? <= self.instances.n_basic_set()? {
            let is_usable = is_most_of(&narrowed, &self.instances, self.depth)?;
            if is_usable {
                self.instances = narrowed;
            }
            return Ok(is_usable);
        }
        let Cond::Any(ways) = condition else { return Ok(false) };
        ways.iter().try_fold(false, |found, way| Ok(found || self.assume(way)?))
    }

    /// The written cell stays as it is, and so does a write that the interior may not do.
    fn effect(&mut self, effect: &Effect) -> Result<Effect> {
        let target = &self.model.nodes[effect.cell];
        if target.pointer.is_some()
            || target.subscripts.iter().any(|each| choice_in(each).is_some())
        {
            return Ok(effect.clone());
        }
        Ok(Effect { value: self.node(effect.value)?, ..effect.clone() })
    }

    fn node(&mut self, id: NodeId) -> Result<NodeId> {
        if let Some(&known) = self.plain.get(&id) {
            return Ok(known);
        }
        let plain = match (self.usual_arm(id)?, self.model.nodes[id].clone()) {
            (Some(arm), _) => self.node(arm)?,
            (_, Node::Read(cell)) => {
                let cell = self.model.nodes[cell].clone();
                let subscripts = cell.subscripts.iter().map(|each| self.subscript(each));
                let subscripts = subscripts.collect::<Result<_>>()?;
                self.model.nodes.read(Cell { subscripts, ..cell })
            }
            _ => {
                let operands =
                    self.model.nodes.operands(id).into_iter().map(|each| self.node(each));
                let operands = operands.collect::<Result<Vec<_>>>()?;
                self.model.nodes.with_operands(id, operands)
            }
        };
        self.plain.insert(id, plain);
        Ok(plain)
    }

    /// Of a gate on the iterators, the arm that most instances take. Failing that, it is the one
    /// with more work in it: a border leaves terms out.
    fn usual_arm(&mut self, id: NodeId) -> Result<Option<NodeId>> {
        let nodes = &self.model.nodes;
        let Node::Gate(test, then, otherwise) = nodes[id] else { return Ok(None) };
        let Node::Test(test) = &nodes[test] else { return Ok(None) };
        let mut arms = [(test.clone(), then), (!test.clone(), otherwise)];
        arms.sort_by_key(|(_, arm)| Reverse(nodes.reachable([*arm]).len()));
        for (condition, arm) in arms {
            if condition.varies() && self.assume(&condition)? {
                return Ok(Some(arm));
            }
        }
        Ok(None)
    }

    fn subscript(&mut self, subscript: &Poly) -> Result<Poly> {
        let Some(choice) = choice_in(subscript) else { return Ok(subscript.clone()) };
        let (condition, plain) = ways(&choice)
            .into_iter()
            .map(|(condition, value)| (condition, subscript.with(&choice, &value)))
            .min_by_key(|(_, plain)| complexity(plain))
            .expect("a choice has ways");
        if self.assume(&condition)? { self.subscript(&plain) } else { Ok(subscript.clone()) }
    }
}

/// The outermost minimum, maximum or selection that depends on the iterators.
fn choice_in(subscript: &Poly) -> Option<Atom> {
    let found = RefCell::new(None);
    subscript.mentions(&|atom| {
        let is_choice = matches!(atom, Atom::Min(_) | Atom::Max(_) | Atom::Select(_));
        is_choice && atom.varies() && found.replace(Some(atom.clone())).is_none()
    });
    found.into_inner()
}
