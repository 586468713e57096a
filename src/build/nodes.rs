//! Values and scalar evolutions as nodes of the model.

use super::survey::Survey;
use crate::int::Poly;
use crate::ir::{Expr, ExprKind, IntOp, Kind, LoopId, Type, ValueId};
use crate::model::{Model, Node, NodeId};
use std::collections::HashMap;

impl Survey<'_> {
    /// An expression as nodes. `leaves` has the values that it does not see through.
    pub fn expr_node(
        &self,
        model: &mut Model,
        expr: &Expr,
        leaves: &HashMap<ValueId, NodeId>,
    ) -> NodeId {
        let node = match &expr.kind {
            ExprKind::Constant(constant) => Node::Constant(*constant, expr.ty),
            ExprKind::Value(value) => return leaves[value],
            ExprKind::Apply(op, operands) => {
                let operands =
                    operands.iter().map(|operand| self.expr_node(model, operand, leaves));
                Node::Int(*op, expr.ty, operands.collect())
            }
            ExprKind::Recurrence { start, step, over } => {
                let count = Node::Index(self.iteration_in(model, *over), step.ty);
                let factors = vec![self.expr_node(model, step, leaves), model.nodes.add(count)];
                let advance = match step.kind {
                    ExprKind::Constant(1) => factors[1],
                    _ => model.nodes.add(Node::Int(IntOp::Mul, step.ty, factors)),
                };
                match start.kind {
                    ExprKind::Constant(0) => return advance,
                    _ => Node::Int(
                        IntOp::Add,
                        expr.ty,
                        vec![self.expr_node(model, start, leaves), advance],
                    ),
                }
            }
        };
        model.nodes.add(node)
    }

    pub fn outside(&self, value: ValueId) -> Node {
        match self.function.values[value].kind {
            Kind::Constant(constant) => Node::Constant(constant, self.function.values[value].ty),
            _ => Node::Outside(value),
        }
    }

    /// The number of the current iteration of a loop in or around the region.
    pub fn iteration_in(&self, model: &mut Model, of: LoopId) -> Poly {
        match self.graph.header(of) {
            Some(header) => Poly::iter(self.graph.depth(header) - 1) - &self.control.starts[&of],
            None => {
                let node = model.nodes.add(Node::Iteration(of));
                let index = model.param(node, Type::INDEX, |model| self.describe(model, node));
                model.bounded(index)
            }
        }
    }

    /// The parameter that holds the guard's one copy of an instruction.
    pub fn settled(&self, model: &mut Model, id: ValueId, operands: Vec<NodeId>) -> Node {
        let node = model.nodes.add(Node::Copy(id, operands));
        Node::Param(model.param(node, self.function.values[id].ty, |_| self.name_of(id)))
    }
}
