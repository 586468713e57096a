//! The user's names for what the model holds.

use super::survey::Survey;
use crate::ir::{IntOp, ValueId};
use crate::model::{Model, Node, NodeId};

/// Longer descriptions help nobody.
const LONGEST: usize = 40;

impl Survey<'_> {
    pub fn name_of(&self, value: ValueId) -> String {
        self.host.name(value).unwrap_or_else(|| format!("v{}", value.index()))
    }

    /// An invariant node in words.
    pub fn describe(&self, model: &Model, node: NodeId) -> String {
        self.describe_within(model, node, 3)
            .filter(|text| text.len() <= LONGEST)
            .unwrap_or_else(|| format!("t{}", node.index()))
    }

    fn describe_within(&self, model: &Model, node: NodeId, levels: usize) -> Option<String> {
        let list = |operands: &[NodeId], separator| {
            let each = operands
                .iter()
                .map(|&operand| self.describe_within(model, operand, levels.checked_sub(1)?));
            Some(each.collect::<Option<Vec<_>>>()?.join(separator))
        };
        match &model.nodes[node] {
            Node::Constant(constant, _) => Some(constant.to_string()),
            Node::Outside(value) | Node::Copy(value, _) | Node::Fetch(value, _) => {
                Some(self.name_of(*value))
            }
            Node::Param(index) => Some(model.params[*index as usize].name.clone()),
            Node::Iteration(of) => self.host.counter_name(*of),
            Node::Int(op, _, operands) => match op {
                IntOp::Add => Some(format!("({})", list(operands, " + ")?)),
                IntOp::Equal => None,
                IntOp::Mul => list(operands, "*"),
                IntOp::Divide { .. } => Some(format!("({})", list(operands, " / ")?)),
                IntOp::Remainder { .. } => Some(format!("({})", list(operands, " % ")?)),
                IntOp::Min { .. } => Some(format!("min({})", list(operands, ", ")?)),
                IntOp::Max { .. } => Some(format!("max({})", list(operands, ", ")?)),
                IntOp::Extend { .. } | IntOp::Truncate | IntOp::PointerToInt => list(operands, ""),
            },
            _ => None,
        }
    }
}
