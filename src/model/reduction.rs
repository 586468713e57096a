//! Updates that may be done in any order.

use super::{Effect, Model, Node, NodeId};
use crate::ir::{IntOp, Op};

/// The associative and commutative operation that `op` belongs to, and the operands that it joins.
fn joins(op: Op) -> Option<(Op, &'static [usize])> {
    match op {
        Op::Int(IntOp::Add | IntOp::Mul | IntOp::Min { .. } | IntOp::Max { .. })
        | Op::And
        | Op::Or
        | Op::Xor => Some((op, &[0, 1])),
        Op::Sub => Some((Op::Int(IntOp::Add), &[0])),
        Op::FloatAdd { reassociates: true } => Some((op, &[0, 1])),
        Op::FloatSub { reassociates: true } => Some((Op::FloatAdd { reassociates: true }, &[0])),
        Op::FloatMulAdd { reassociates: true } => Some((Op::FloatAdd { reassociates: true }, &[2])),
        _ => None,
    }
}

/// The operation, if the statement is `cell = cell op x` and nothing else in it reads `cell`.
pub fn reduction(model: &Model, statement: usize) -> Option<Op> {
    let [effect] = &model.statements[statement].effects[..] else { return None };
    update(model, effect)
}

/// The same for one effect of several.
pub fn update(model: &Model, effect: &Effect) -> Option<Op> {
    let target = &model.nodes[effect.cell];
    let is_target = |node: NodeId| matches!(model.nodes[node], Node::Read(cell) if model.nodes[cell].is_same_as(target));
    let reads_target = |node: NodeId| model.nodes.reachable([node]).into_iter().any(is_target);
    let whole =
        target.pointer.is_none() && target.ty.bytes() == model.arrays[target.array].element_bytes;
    if !whole || effect.when.is_some_and(reads_target) {
        return None;
    }
    let (mut node, mut kind) = (effect.value, None);
    while !is_target(node) {
        let (own, joined) = joins(model.op(node)?)?;
        let operands = model.nodes.operands(node);
        let carrying: Vec<_> =
            (0..operands.len()).filter(|&position| reads_target(operands[position])).collect();
        match carrying[..] {
            [only] if joined.contains(&only) && *kind.get_or_insert(own) == own => {
                node = operands[only]
            }
            _ => return None,
        }
    }
    kind
}
