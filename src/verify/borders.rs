//! Borders: in its interior, a statement's simpler form does what the statement does.

use super::ensure;
use crate::int::Cond;
use crate::isl::Set;
use crate::model::{Cell, Effect, Model, Node, NodeId};
use crate::plan::Plan;
use crate::refusal::Result;
use std::collections::HashSet;

pub fn check(plan: &Plan) -> Result<()> {
    for (&index, interior) in &plan.interiors {
        let statement = &plan.program.statements[index];
        let mut inside = Inside {
            program: &plan.program,
            instances: &interior.instances,
            depth: statement.depth(),
            equal: HashSet::new(),
        };
        let mut agree = statement.effects.len() == interior.effects.len();
        for (whole, simple) in statement.effects.iter().zip(&interior.effects) {
            agree &= *whole == Effect { value: whole.value, ..simple.clone() }
                && inside.are_equal(whole.value, simple.value)?;
        }
        ensure(agree, || format!("changes what S{index} does in its interior"))?;
    }
    Ok(())
}

struct Inside<'a> {
    program: &'a Model,
    instances: &'a Set,
    depth: usize,
    equal: HashSet<(NodeId, NodeId)>,
}

impl Inside<'_> {
    fn holds(&self, condition: &Cond) -> Result<bool> {
        Ok(condition.is_affine()
            && self.instances.is_disjoint(&(!condition.clone()).to_isl(self.depth))?)
    }

    fn are_equal(&mut self, whole: NodeId, simple: NodeId) -> Result<bool> {
        if whole == simple || self.equal.contains(&(whole, simple)) {
            return Ok(true);
        }
        let nodes = &self.program.nodes;
        if let Node::Gate(test, then, otherwise) = nodes[whole]
            && let Node::Test(test) = &nodes[test]
        {
            for (condition, arm) in [(test.clone(), then), (!test.clone(), otherwise)] {
                if self.holds(&condition)? && self.are_equal(arm, simple)? {
                    return Ok(true);
                }
            }
        }
        let mut equal = match (&nodes[whole], &nodes[simple]) {
            (&Node::Read(a), &Node::Read(b)) => {
                let (a, b) = (&nodes[a], &nodes[b]);
                let gaps =
                    a.subscripts.iter().zip(&b.subscripts).map(|(a, b)| Cond::zero(a.clone() - b));
                *a == Cell { subscripts: a.subscripts.clone(), ..b.clone() }
                    && self.holds(&Cond::all(gaps))?
            }
            _ => nodes.is_same_operation(whole, nodes, simple),
        };
        for (a, b) in nodes.operands(whole).into_iter().zip(nodes.operands(simple)) {
            equal = equal && self.are_equal(a, b)?;
        }
        self.equal.extend(equal.then_some((whole, simple)));
        Ok(equal)
    }
}
